"""Times each feature through each interface, on a small input and on one ten times as large, and then the peers.

uv run python -m benchmarks FOLDER [--only NAME]...

Each line is a process of its own, with its wall time, CPU time and peak memory. FOLDER must be new.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.slots import DIALOOP, multiwoz, timed

EMBEDDED = """
import sys, time, dialoop
from pathlib import Path
from benchmarks.serving import scripts
root, turns, done = Path(sys.argv[1]), int(sys.argv[2]), 0
bot, conversations = dialoop.load(root, alias="candidate"), scripts(root, text=True)
began = time.perf_counter()
while done < turns:
    conversation = bot.conversation()
    done += len([conversation.send(**body) for body in next(conversations)[1]])
print(f"  {1000 * (time.perf_counter() - began) / done:.1f} ms a turn")
"""


def quietly(*arguments):
    subprocess.run([DIALOOP, *map(str, arguments)], check=True, capture_output=True)


def interfaces(name, project, times):
    """What is done with a project that has been run."""
    timed(f"{name}: run with nothing to do", DIALOOP, "run", project)
    timed(f"{name}: status", DIALOOP, "status", project)
    timed(f"{name}: Python, {200 * times} turns", sys.executable, "-c", EMBEDDED, project, 200 * times)
    turns = 1000 * times
    serving = (sys.executable, "-m", "benchmarks.serving", project, "--text", "--turns", turns)
    timed(f"{name}: HTTP, {turns} turns, with its client", *serving)
    quietly("start", project, "--run", "timed", "--set", "seed=1")
    for step in ("drain", "schema", "ingest", "validate") if "slots" in name else ("drain", "ingest", "validate"):
        timed(f"{name}: the DAG's task {step}", DIALOOP, "step", step, project, "--run", "timed")
    timed(f"{name}: experiment", DIALOOP, "experiment", project)
    timed(f"{name}: forget", DIALOOP, "forget", project, "--user", "nobody")


def logs(folder):
    for times in (1, 10):
        count = 2000 * times
        name, project, chats = f"logs of {count}", folder / f"logs-{count}", folder / f"chats-{count}.csv"
        quietly("example-logs", chats, "--conversations", count, "--world", "brisk", "--seed", 77)
        timed(f"{name}: init", DIALOOP, "init", project, "--task", "logs", "--data", chats)
        timed(f"{name}: validate", DIALOOP, "validate", project)
        timed(f"{name}: run", DIALOOP, "run", project)
        interfaces(name, project, times)


def slots(folder):
    for times in (1, 10):
        name, project = f"slots of {500 * times}", folder / f"slots-{500 * times}"
        project.mkdir()
        settings = f"task: ecommerce\ndata: {{dialogues: {500 * times}}}\ntraining: {{turns: {100_000 * times}}}\n"
        (project / "dialoop.yaml").write_text(settings)
        timed(f"{name}: run", DIALOOP, "run", project)
        interfaces(name, project, times)


def peers(folder):
    """Each peer is installed for its own script alone."""
    if not (folder / "multiwoz").exists():
        multiwoz(folder)
    for peer, script in (("sb3-contrib", "maskable_ppo"), ("sentence-transformers", "encoder")):
        module = ("python", "-m", f"benchmarks.{script}", folder / "multiwoz")
        subprocess.run(["uv", "run", "--with", peer, *module], check=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (logs, slots, peers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    timed("--help", DIALOOP, "--help")
    for name in options.only or parts:
        parts[name](options.folder.resolve())
