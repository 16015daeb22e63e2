"""A policy with one level and no memory: the form of imitation, and of flat PPO's actor."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dialoop.core.protocols import Choice, Floats, Observation
from dialoop.policies.network import Network, masked, mlp


class Move(NamedTuple):
    """One decision for each dialogue of a batch."""

    action: Tensor
    logits: Tensor
    memory: Tensor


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

    def act(self, features: Tensor, mask: Tensor, memory: Tensor, explore: bool) -> Move:
        logits = self(features, mask)
        return Move(pick(logits, explore), logits, memory)

    @torch.inference_mode()
    def decide(self, observation: Observation, memory: Floats) -> Choice:
        device = next(self.parameters()).device
        features, mask, held = (torch.as_tensor(array, device=device) for array in (*observation, memory))
        move = self.act(features, mask, held, explore=False)
        return greedy(move.logits.cpu(), move.memory.cpu().numpy())


def pick(logits: Tensor, explore: bool) -> Tensor:
    """The best entry of each row, or a draw from its softmax."""
    if not explore:
        return logits.argmax(1)
    cumulative = logits.softmax(1).cumsum(1)  # several times faster than torch.multinomial
    drawn = (1 - torch.rand_like(cumulative[:, :1])) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, drawn).squeeze(1)


def greedy(logits: Tensor, memory: Floats) -> Choice:
    preferences = logits.softmax(1).numpy()
    return Choice(preferences.argmax(1), np.ones(len(preferences), np.float32), memory, preferences)
