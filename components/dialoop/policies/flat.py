"""A policy with one level and no memory: the form of imitation, and of flat PPO's actor."""

import numpy as np
import torch
from torch import Tensor

from dialoop.core.protocols import Choice, Floats, Observation
from dialoop.policies.network import Network, masked, mlp


class FlatPolicy(Network):
    kind = "flat"
    memory_size = 0

    def __init__(self, features: int, actions: int, hidden: int = 128) -> None:
        super().__init__()
        self.sizes = {"features": features, "actions": actions, "hidden": hidden}
        self.layers = mlp(features, hidden, hidden, actions)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        """Logits, [batch, actions]."""
        return masked(self.layers(features), mask)

    @torch.inference_mode()
    def decide(self, observation: Observation, memory: Floats) -> Choice:
        return greedy(self(torch.from_numpy(observation.features), torch.from_numpy(observation.mask)), memory)


def greedy(logits: Tensor, memory: Floats) -> Choice:
    preferences = logits.softmax(1).numpy()
    return Choice(preferences.argmax(1), np.ones(len(preferences), np.float32), memory, preferences)
