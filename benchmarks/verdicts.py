"""How often the off-policy verdict misleads, over many small runs.

    python -m benchmarks.verdicts DIR [--runs 100] [--conversations 1000] [--cases plain shuffled rules] [--world local]

Each run has new logs, and fits its own tracker, policy (CQL) and estimators. To keep a run to seconds, the actions are
mined once for each kind of agent, from other logs; mining reads no outcome.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from benchmarks.leads import project_with, timed

from dialoop.agent.listener import Listener
from dialoop.core.records import Corpus, assign_splits
from dialoop.core.settings.project import Settings
from dialoop.evaluation.offpolicy.judgement import REPLICATES, judge
from dialoop.evaluation.offpolicy.sample import contender, sample_of
from dialoop.ingest.exports.assembly import HELD_OUT
from dialoop.learning.offline.preparation import learn_task, training_episodes
from dialoop.learning.offline.qlearners import learn_values
from dialoop.pipeline.store import ArtifactStore
from dialoop.simulators.leads.chat import Answer, converse
from dialoop.simulators.leads.logs import example_logs
from dialoop.simulators.leads.worlds import WORLDS
from dialoop.steps.logs.encode import open_encoder
from dialoop.tasks.logs.catalogue import Catalogue
from dialoop.tasks.logs.codebook import Reading
from dialoop.tasks.logs.exchanges import exchanges_of
from dialoop.text.hardware import reproducible
from dialoop.text.redaction import redact

CUSTOMERS = 1000


def mined(root, logs):
    project = project_with(root, logs)
    timed(project, "catalogue")
    store = ArtifactStore(project)
    assets = shutil.copytree(
        store.latest("mined")[0], root / "assets", copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    open_encoder(project).save(assets / "encoder")
    return Listener(assets), Catalogue.read(store.latest("catalogue")[0])


def read(logs, listener, menu, shuffle):
    texts, where = np.unique(logs["text"].to_list(), return_inverse=True)
    texts, user = [redact(text).text for text in texts.tolist()], (logs["role"] == "customer").to_numpy()
    vectors = listener.embed(texts)
    sides = (listener.codebook.agents(texts, vectors, menu), listener.codebook.users(texts, vectors))
    fields = zip(*(vars(side).values() for side in sides), strict=True)
    reading = Reading(*(np.stack(pair)[user.astype(int), where] for pair in fields))
    conversations = logs.unique("conversation_id", maintain_order=True).select("conversation_id", outcome="converted")
    conversations = conversations.with_columns(
        split=pl.Series(assign_splits(conversations["conversation_id"], HELD_OUT))
    )
    turns = logs.with_columns(
        text=pl.Series(texts).gather(where),
        speaker=pl.col("role").replace("customer", "user"),
        turn=pl.int_range(pl.len()).over("conversation_id"),
    )
    if shuffle:
        conversations = conversations.with_columns(pl.col("outcome").shuffle(0))
    return Corpus.of(conversations, turns), reading


def true_rate(world, task, policy, listener, catalogue, seed):
    wordings = [(catalogue.replies(action, preview=True) or [""])[0] for action in range(len(catalogue.wordings))]
    states = {}

    def bot(prompts):
        ids = [prompt.conversation_id for prompt in prompts]
        before = np.stack([states[name] for name in ids]) if prompts[0].turn else task.tracker.start(len(ids))
        texts, where = np.unique([prompt.text for prompt in prompts], return_inverse=True)
        state = task.tracker.hear(before, listener.hear(texts.tolist()).take(where))
        actions = policy.decide(task.observe(state), state[:, :0]).action
        states.update(zip(ids, task.tracker.say(state, actions), strict=True))
        return [Answer(wordings[action]) if action < len(wordings) else Answer("", True) for action in actions]

    return converse(world, bot, CUSTOMERS, 10_000 + seed).rate


def run(options, case, listener, catalogue, seed):
    world, menu, settings = WORLDS[options.world], catalogue.menu, Settings(task="logs", seed=seed)
    logs = example_logs(world, options.conversations, seed, agents="rules" if case == "rules" else "people")
    corpus, reading = read(logs, listener, menu, shuffle=case == "shuffled")
    exchanges = exchanges_of(corpus, reading, menu)
    task, features = learn_task(exchanges, menu, listener.codebook.action_phases(menu), settings)
    policy, _ = learn_values("cql", task, training_episodes(exchanges, features), settings.offline, seed)
    sample = sample_of(task, exchanges, features, corpus.conversations, "test", REPLICATES, seed)
    verdict, _ = judge(sample, contender(sample, policy), None, seed)
    counts = Counter({"runs": 1, verdict.verdict: 1, "with a bound above 0": int(verdict.candidate.low > 0)})
    if case == "plain":
        truth = true_rate(world, task, policy, listener, catalogue, seed)
        counts["low above the truth"] = int(verdict.candidate.low > truth)
        counts["high below the truth"] = int(verdict.candidate.high < truth)
    return counts


def main(options):
    sources = {}
    for case in options.cases:
        agents, totals = "rules" if case == "rules" else "people", Counter(better=0)
        if agents not in sources:
            logs = example_logs(WORLDS[options.world], options.conversations, 0, agents=agents)
            sources[agents] = mined(options.directory / agents, logs)
        with reproducible(0):
            for seed in range(1, options.runs + 1):
                totals.update(run(options, case, *sources[agents], seed))
                if seed % 10 == 0 or seed == options.runs:
                    print(f"{case}: {dict(totals)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=lambda path: Path(path).resolve())
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument(
        "--cases", nargs="+", default=["plain", "shuffled", "rules"], choices=["plain", "shuffled", "rules"]
    )
    parser.add_argument("--world", default="local", choices=WORLDS)
    main(parser.parse_args())
