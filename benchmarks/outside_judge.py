"""MultiWOZ policies of several seeds, served to ConvLab-3's user simulator and evaluator, which send acts.

python -m benchmarks.outside_judge PROJECT PYTHON [--seeds N] [--dialogues N]

PROJECT is the MultiWOZ project of benchmarks.slots, and PYTHON the interpreter of an environment that has convlab.
"""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks.claims import dialoop
from benchmarks.serving import Replica
from benchmarks.slots import SHARED

from dialoop.evaluation.comparison import over_seeds

FIRST_DIALOGUE = 10_000  # lower ones were read while the simulated users were written

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("python")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--dialogues", type=int, default=1000)
    options, scores = parser.parse_args(), []
    for seed in range(options.seeds):
        own = dialoop("run", options.project, {"seed": seed, "understanding.enabled": False})
        with Replica(options.project, "--alias", "candidate") as replica:
            numbers = (replica.port, "-n", options.dialogues, "--seed", FIRST_DIALOGUE + seed * options.dialogues)
            output = subprocess.check_output([options.python, SHARED / "convlab/score.py", *map(str, numbers)])
        scores.append(json.loads(output.splitlines()[-1]))
        print(f"seed {seed}: {scores[-1]}; own simulator: {own['baseline']} to {own['candidate']}", flush=True)
    for name in scores[0]:
        print(name, over_seeds([score[name] for score in scores]))
