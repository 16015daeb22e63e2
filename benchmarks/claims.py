"""The skill-discovery paper's claims: `dialoop compare` in each setting, transfer, and how stable the skills are.

python -m benchmarks.claims FOLDER [--only NAME]...

FOLDER holds the two projects that benchmarks.slots leaves. Finished runs are reused.
"""

import argparse
import json
import subprocess
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from benchmarks.slots import DIALOOP
from sklearn.metrics import normalized_mutual_info_score

TRANSFER = ("transfer", "transfer-frozen", "dialoop", "flat-ppo")
UNTUNED = {"comparison.rates": "[0.003]", "comparison.batches": "[512]"}  # outside the hard setting, for all alike


def dialoop(command, project, settings, *options):
    overrides = [f"--set={key}={value}" for key, value in settings.items()]
    return json.loads(subprocess.check_output([DIALOOP, command, project, "--json", *overrides, *options]))


def show(title, result):
    (table,) = result["tables"]
    print(f"\n{title}. {table['title']}\n")
    for row in (table["columns"], ["---"] * len(table["columns"]), *table["rows"]):
        print("| " + " | ".join(row) + " |", flush=True)


def cell(project, turns, warm, options, folder):
    settings = {"comparison.turns": turns, "training.warm_start": warm} | ({} if options else UNTUNED)
    show(f"{project} {' '.join(options)} {settings}", dialoop("compare", folder / project, settings, *options))


def transfer(source, source_settings, target, target_settings, folder):
    """The learners that import nothing start from the imitation of the target's own logs."""
    skills = dialoop("run", folder / source, source_settings, "--until=bundle")["artifacts"]["skills"]
    settings = {**target_settings, "training.transfer": skills, "comparison.turns": 5000, "training.rounds": 1}
    settings |= UNTUNED
    result = dialoop("compare", folder / target, settings, *(f"--algorithm={name}" for name in TRANSFER))
    show(f"{source} {source_settings} to {target} {target_settings}", result)


def stability(folder):
    labels = []
    for seed in range(5):
        result = dialoop("run", folder / "multiwoz", {"seed": seed}, "--until=skills")
        labels.append(pl.read_parquet(result["artifacts"]["turn_labels"]).sort("conversation_id", "turn")["skill"])
    scores = [normalized_mutual_info_score(*pair) for pair in combinations(labels, 2)]
    print(f"\nNMI between two seeds' skills: {np.mean(scores):.2f} ({min(scores):.2f} to {max(scores):.2f})")


PARTS = {
    f"{name}-{'warm' if warm else 'cold'}": partial(cell, project, turns[warm], warm, options)
    for name, project, turns, options in (
        ("hard", "multiwoz", (80_000, 40_000), ["--hard"]),
        ("multiwoz", "multiwoz", (16_000, 10_000), []),
        ("ecommerce", "demo", (10_000, 5000), []),
    )
    for warm in (False, True)
} | {
    "hotel": partial(
        transfer,
        *("multiwoz", {"simulator.domains": "[restaurant]", "training.turns": 100_000, "training.warm_start": False}),
        *("multiwoz", {"simulator.domains": "[hotel]"}),
    ),
    "shop": partial(transfer, "multiwoz", {}, "demo", {}),
    "stability": stability,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=PARTS)
    options = parser.parse_args()
    for name in options.only or PARTS:
        PARTS[name](options.folder)
