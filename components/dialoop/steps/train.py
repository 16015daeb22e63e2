"""The `train` step: one round of hierarchical PPO, for one seed."""

import json
import pkgutil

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
from dialoop.text.hardware import best_device, has_bf16, reproducible

_CURIOSITY_PAY = 0.1  # reward for each unit of lambda


def run(job: Job) -> None:
    training, folder, device = job.settings.training, job.outputs["policy"], best_device()
    seed, turns = job.settings.seed * 64 + job.shard, training.turns // training.rounds
    before = job.inputs["policy"][job.shard] if "policy" in job.inputs else None
    world: World = pkgutil.resolve_name(job.step.parameters["world"])(job)
    start = load_network(before or job.input("imitation"), FlatPolicy)
    skills, curiosity = load_network(job.input("skills"), SkillModel), load_network(job.input("graph"), ForwardModel)
    with reproducible(seed):
        start = start if before or training.warm_start else FlatPolicy(**start.sizes)
        policy = HierarchicalPolicy.over(skills, curiosity, start)
        critic = Critic(policy)
    if before:
        critic.load_state_dict(load_file(before / "critic.safetensors"))
    settings = PPOSettings(
        learning_rate=training.learning_rate,
        curiosity=_CURIOSITY_PAY * job.settings.discovery.curiosity,
        bf16=training.precision == "bf16" or (training.precision == "auto" and has_bf16(device)),
    )
    ppo = PPO(policy.to(device), critic.to(device), settings)
    stretch = Stretch((job.step.parameters["round"] - 1) * turns, turns, training.turns)
    trained = train_round(ppo, world, stretch, seed, job.checkpoints, lambda played: job.progress(played, turns))
    policy.save(folder)
    save_file(critic.cpu().state_dict(), folder / "critic.safetensors")
    trained.explored.write(folder / "explored.safetensors")
    (folder / "curves.json").write_text(json.dumps(trained.curves), encoding="utf-8")
