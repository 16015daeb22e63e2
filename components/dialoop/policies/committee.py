"""Several policies that decide together. Learned from the same logs in different ways, they err in different places."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, cast

import numpy as np
import torch
from torch import nn

from dialoop.core.protocols import Choice, Floats, Observation, Policy
from dialoop.policies.flat import greedy
from dialoop.policies.network import Network, build_network, masked

_FAINTEST = 1e-30


class Committee(Network):
    """A product of experts: the members' log-preferences are added, each by its weight."""

    kind = "committee"

    def __init__(self, members: Sequence[Mapping[str, Any]], weights: Sequence[float]) -> None:
        super().__init__()
        self.sizes = {"members": list(members), "weights": list(weights)}
        self.members = nn.ModuleList(build_network(**member) for member in members)
        self._ends = np.cumsum([cast(Policy, member).memory_size for member in self.members])
        self.memory_size = int(self._ends[-1])

    @classmethod
    def of(cls, members: Sequence[Network], weights: Sequence[float]) -> Self:
        committee = cls([{"kind": member.kind, "sizes": member.sizes} for member in members], weights)
        committee.members.load_state_dict(nn.ModuleList(members).state_dict())
        return committee.eval()

    def decide(self, observation: Observation, memory: Floats) -> Choice:
        memories = np.split(memory, self._ends[:-1], axis=1)
        choices = [
            cast(Policy, member).decide(observation, own) for member, own in zip(self.members, memories, strict=True)
        ]
        votes = np.log(np.stack([choice.preferences for choice in choices], 2) + _FAINTEST) @ self.sizes["weights"]
        logits = masked(torch.from_numpy(votes), torch.from_numpy(observation.mask))
        return greedy(logits, np.concatenate([choice.memory for choice in choices], 1))
