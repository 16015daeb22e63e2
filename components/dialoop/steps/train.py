"""The `train` step: one round of hierarchical PPO, for one seed."""

import json
import pkgutil
from dataclasses import replace

from safetensors.torch import load_file, save_file

from dialoop.core.protocols import World
from dialoop.learning.ppo import PPO, Critic, PPOSettings
from dialoop.learning.training import Stretch, train_round
from dialoop.pipeline.step import Job
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.network import load_network
from dialoop.policies.skills import SkillModel
from dialoop.steps.transfer import imported_skills
from dialoop.text.hardware import best_device, reproducible


def run(job: Job) -> None:
    training, folder, device = job.settings.training, job.outputs["policy"], best_device()
    seed, turns = job.settings.seed * 64 + job.shard, training.turns // training.rounds
    before = job.inputs["policy"][job.shard] if "policy" in job.inputs else None
    imported = imported_skills(job)
    world: World = pkgutil.resolve_name(job.step.parameters["world"])(job)
    start = load_network(before, FlatPolicy) if before else imported or load_network(job.input("imitation"), FlatPolicy)
    skills, curiosity = load_network(job.input("skills"), SkillModel), load_network(job.input("graph"), ForwardModel)
    with reproducible(seed):
        start = start if before or imported or training.warm_start else FlatPolicy(**start.sizes)
        if imported and training.frozen:
            policy = HierarchicalPolicy.over(imported.skills, curiosity, start).frozen()
        else:
            policy = HierarchicalPolicy.over(skills, curiosity, start)
        critic = Critic(policy)
    if before:
        critic.load_state_dict(load_file(before / "critic.safetensors"))
    settings = replace(PPOSettings.of(job.settings, training.turns), **job.step.parameters["ppo"])
    ppo = PPO(policy.to(device), critic.to(device), settings)
    stretch = Stretch((job.step.parameters["round"] - 1) * turns, turns, training.turns)
    trained = train_round(ppo, world, stretch, seed, job.checkpoints, lambda played: job.progress(played, turns))
    policy.save(folder)
    save_file(critic.cpu().state_dict(), folder / "critic.safetensors")
    trained.explored.write(folder / "explored.safetensors")
    (folder / "curves.json").write_text(json.dumps(trained.curves), encoding="utf-8")
