"""What the logs pipeline gains on the built-in worlds, judged by new customers, and what it costs.

    python -m benchmarks.leads DIR [--worlds local wary ...] [--sizes 2000 20000] [--seeds 5] [--set KEY=VALUE]...
    python -m benchmarks.leads DIR --worlds local --sizes 20000 --seeds 1 --varied     # the timing; then 200000

Each run has new logs and a new seed. All share DIR, so that a text is embedded once: time the encoder in a new DIR.
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
import yaml
from scipy import stats

from dialoop.agent.bundle import load_bundle
from dialoop.core.settings.project import open_project
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.store import ArtifactStore
from dialoop.simulators.leads.bots import agent_bot
from dialoop.simulators.leads.chat import converse
from dialoop.simulators.leads.dynamics import Move
from dialoop.simulators.leads.logs import example_logs
from dialoop.simulators.leads.values import best_value, logged_value
from dialoop.simulators.leads.wording import understand
from dialoop.simulators.leads.worlds import WORLDS
from dialoop.steps.plan import plan

CUSTOMERS = 4000


def project_with(root, logs, overrides=()):
    root.mkdir(parents=True, exist_ok=True)
    logs.write_csv(root / "chats.csv")
    (root / "catalogue.yaml").unlink(missing_ok=True)
    settings = {"task": "logs", "data": {"paths": ["chats.csv"]}, "mapping": {"outcome": "converted"}}
    settings["mapping"] |= {"conversation": "conversation_id", "speaker": "role", "text": "text", "time": "timestamp"}
    (root / "dialoop.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
    return open_project(root, overrides)


def timed(project, until=None):
    """The run's result, with the wall-clock and processor seconds of the steps that were not reused."""
    wall, processor = time.perf_counter(), time.process_time()
    result = run_steps(project, plan(project.settings), until=until)
    return result, np.array([time.perf_counter() - wall, time.process_time() - processor])


def measure(options, world, size, seed):
    logs = example_logs(world, size, seed, varied=options.varied)
    project = project_with(options.directory, logs, [f"seed={seed}", *options.set])
    (_, before), (_, encoding), (result, after) = (timed(project, until) for until in ("validate", "encode", None))
    agent = load_bundle(ArtifactStore(project).latest("candidate")[0], preview=True).agent
    chats = converse(world, agent_bot(agent), CUSTOMERS, 10_000 + seed, options.varied)
    said = chats.messages.filter(role="agent")["text"]
    early = (understand(said.filter(said != agent.catalogue.handoff)) == Move.closing).sum()
    print(
        f"  seed {seed}: {result['learner']} truly converts {chats.rate:.3f}; {result['verdict']}, estimated",
        "{value:.3f} ({low:.3f} to {high:.3f});".format_map(result["candidate"]),
        f"{early} closing lines before a conversion; {logs['text'].n_unique() / len(logs):.0%} of messages distinct;",
        "{:.0f} s ({:.0f} CPU-s) and the encoder's {:.0f} s ({:.0f} CPU-s);".format(*before + after, *encoding),
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB at most so far",
        flush=True,
    )
    return chats.rate


def main(options):
    for name in options.worlds:
        logged, best = logged_value(WORLDS[name]), best_value(WORLDS[name])
        for size in options.sizes:
            print(f"{name}, {size:,} conversations: the agents convert {logged:.3f}, the best policy {best:.3f}")
            seeds = range(options.first_seed, options.first_seed + options.seeds)
            gains = np.array([measure(options, WORLDS[name], size, seed) for seed in seeds]) - logged
            margin = f" +- {100 * stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains):.1f}" if len(gains) > 1 else ""
            share = gains.mean() / (best - logged)
            print(f"  {100 * gains.mean():+.1f}{margin} points, {share:.0%} of the gap; least {100 * gains.min():+.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=lambda path: Path(path).resolve())
    parser.add_argument("--worlds", nargs="+", default=list(WORLDS), choices=WORLDS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[2000, 20_000])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1, help="seed 0 was used for tuning")
    parser.add_argument("--varied", action="store_true")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    main(parser.parse_args())
