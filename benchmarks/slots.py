"""Slot filling: the demo, a MultiWOZ run, the simulator and hierarchical training.

python -m benchmarks.slots FOLDER [--only demo|multiwoz|engine]...

`engine` uses the project that `multiwoz` leaves in FOLDER, which is also the one to serve to an outside judge.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

SHARED = Path(os.environ.get("DIALOOP_SHARED", "../shared")).resolve()
DIALOOP = Path(sys.executable).with_name("dialoop")


def timed(name, *command):
    """What a dialoop command prints is shown only if it fails."""
    with tempfile.TemporaryFile("w+") as output:
        began, kept = time.perf_counter(), output if command[0] == DIALOOP else None
        process = subprocess.Popen([*map(str, command)], stdout=kept, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        if status:
            output.seek(0)
            sys.exit(f"{name} failed:\n{output.read()}")
    print(f"{name}: {wall:.2f} s, {cpu:.2f} CPU-s, {usage.ru_maxrss / 1e6:.2f} GB at most", flush=True)


def first_run(name, *arguments):
    """With no compiled kernels at hand."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        timed(name, DIALOOP, *arguments)


def demo(folder):
    first_run("demo", "demo", folder / "demo")


def multiwoz(folder):
    data = ["--data", SHARED / "data/multiwoz22", "--data", SHARED / "data/multiwoz21/val.json.zip"]
    command = [DIALOOP, "init", folder / "multiwoz", "--task", "multiwoz", *data]
    subprocess.run([*command, "--database", SHARED / "convlab/data/db"], check=True)
    first_run("multiwoz", "run", folder / "multiwoz")


def open_world(root, split="train"):
    """The project, the folders of its last run, and its simulator."""
    from dialoop.core.settings.project import open_project
    from dialoop.pipeline.store import ArtifactStore
    from dialoop.steps.slots.world import world_of

    project = open_project(root)
    store = ArtifactStore(project)
    folders = {name: store.latest(name)[0] for name in ("schema", "embeddings", "goals", "policy")}
    return project, folders, world_of(folders, project.settings.simulator, split)


def engine(folder):
    from dialoop.learning.ppo import PPO, Critic, PPOSettings
    from dialoop.learning.training import Stretch, train_round
    from dialoop.policies.flat import FlatPolicy
    from dialoop.policies.network import load_network
    from dialoop.simulators.slots.episodes import play
    from dialoop.tasks.slots.rules import RandomPolicy, WrittenRules

    figures = {}
    for task in ("demo", "multiwoz"):
        project, folders, world = open_world(folder / task)
        environment, rates = world(1024, 0), []
        observation = environment.reset()
        for _ in range(5):
            spent = 0.0
            for _ in range(200):
                actions, began = WrittenRules().choose(observation), time.process_time()
                observation = environment.step(actions).observation
                spent += time.process_time() - began
            rates.append(200 * 1024 / spent)
        figures[f"{task}: simulator turns per CPU-s"] = [round(rate) for rate in np.percentile(rates, (0, 50, 100))]
        figures[f"{task}: random policy"] = round(play(world(4000, 0), RandomPolicy(0))[0]["success"].mean().item(), 3)
    for bf16 in (False, True):
        rates = []
        for seed in range(3):
            policy = load_network(folders["policy"], FlatPolicy)
            ppo = PPO(policy, Critic(policy), replace(PPOSettings.of(project.settings, 1_000_000), bf16=bf16))
            began = time.process_time()
            train_round(ppo, world, Stretch(0, 40 * 4096, 1_000_000), seed)
            rates.append(round(40 * 4096 / (time.process_time() - began)))
        figures[f"hierarchical training, {'bf16' if bf16 else 'fp32'}: turns per CPU-s"] = sorted(rates)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (demo, multiwoz, engine)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.folder)
