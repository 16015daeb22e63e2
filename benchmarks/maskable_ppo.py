"""Checks dialoop's flat PPO against sb3-contrib's MaskablePPO, through the Gymnasium interface.

uv run --with sb3-contrib python -m benchmarks.maskable_ppo PROJECT [--turns N] [--seeds N]

PROJECT is a slot-filling project that has been run. Both start cold, with equal networks and schedules, at
Stable-Baselines3's tuned batch sizes. Neither has the log barrier, which MaskablePPO lacks.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from benchmarks.slots import open_world
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from dialoop.core.protocols import Choice
from dialoop.evaluation.comparison import over_seeds
from dialoop.learning.ppo import PPO, Critic, PPOSettings
from dialoop.learning.training import Stretch, train_round
from dialoop.policies.flat import FlatPolicy
from dialoop.simulators.slots.episodes import play
from dialoop.simulators.slots.gym import DialogueVectorEnv
from dialoop.tasks.slots.features import SPACES
from dialoop.text.hardware import best_device, has_bf16


class Adapter(VecEnv):
    """Stable-Baselines3 has a vector interface of its own."""

    def __init__(self, vector):
        self.vector = vector
        super().__init__(vector.num_envs, vector.single_observation_space, vector.single_action_space)

    def reset(self):
        return self.vector.reset(seed=self._seeds[0])[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observation, reward, done, _, _ = self.vector.step(self.actions)
        return observation, reward, done, [{}] * self.num_envs

    def env_method(self, name, *_, **__):
        return getattr(self.vector, name)()

    def get_attr(self, name, indices=None):
        return [getattr(self.vector, name)] * self.num_envs

    def set_attr(self, name, value, indices=None):
        setattr(self.vector, name, value)

    def env_is_wrapped(self, wrapper, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.vector.close()


class Peer:
    memory_size = 0

    def __init__(self, world, settings, turns, seed):
        self.model = MaskablePPO(
            "MlpPolicy",
            Adapter(DialogueVectorEnv(world(settings.environments, seed))),
            learning_rate=lambda remaining: settings.learning_rate * max(remaining, 0.1),
            n_steps=settings.turns,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.carry,
            ent_coef=settings.entropy / 2,  # the mean of dialoop's, which fades
            policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
            seed=seed,
            device="cpu",
        ).learn(turns)

    def decide(self, observation, memory):
        action = self.model.predict(observation.features, action_masks=observation.mask, deterministic=True)[0]
        return Choice(action, None, memory, None)


def ours(world, settings, turns, seed):
    torch.manual_seed(seed)
    policy = FlatPolicy(SPACES.features, SPACES.actions)
    train_round(PPO(policy, Critic(policy), settings), world, Stretch(0, turns, turns), seed)
    return policy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--turns", type=int, default=400_000)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    world = open_world(options.project)[2]
    judge = open_world(options.project, "test")[2]
    tuned = PPOSettings(environments=256, turns=32, minibatch=2048, epochs=4, learning_rate=3e-3)
    sides = [("MaskablePPO", Peer, tuned), ("dialoop in fp32", ours, tuned)]
    if has_bf16(best_device()):
        sides.append(("dialoop in bf16", ours, replace(tuned, bf16=True)))
    for name, train, settings in sides:
        train(world, settings, 8192, 0)  # so that no side pays for imports and compilation
        successes, rates = [], []
        for seed in range(options.seeds):
            began = time.process_time()
            policy = train(world, settings, options.turns, seed)
            rates.append(options.turns / (time.process_time() - began))
            successes.append(play(judge(2000, seed), policy)[0]["success"].mean().item())
        print(f"{name}: success {over_seeds(successes)}; {np.median(rates):,.0f} turns per CPU-s", flush=True)
