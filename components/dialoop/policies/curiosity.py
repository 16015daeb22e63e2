"""The forward model whose surprise is the agent's curiosity (Pathak et al. 2017)."""

import torch
from torch import Tensor, nn

from dialoop.policies.network import Network


class ForwardModel(Network):
    kind = "forward"
    usual_error: Tensor

    def __init__(self, phase_features: int, actions: int, hidden: int = 64) -> None:
        super().__init__()
        self.phase_features = phase_features
        self.sizes = {"phase_features": phase_features, "actions": actions, "hidden": hidden}
        self.state = nn.Linear(phase_features, hidden)
        self.action = nn.Parameter(torch.zeros(actions + 1, hidden))  # the last row is for an unknown action, -1
        self.out = nn.Linear(hidden, phase_features)
        self.register_buffer("usual_error", torch.ones(()))

    def forward(self, features: Tensor, action: Tensor) -> Tensor:
        """The phase features expected after the user's answer."""
        expected: Tensor = self.out((self.state(features[:, : self.phase_features]) + self.action[action]).relu())
        return expected.float()

    def error(self, expected: Tensor, following: Tensor) -> Tensor:
        return (expected - following[:, : self.phase_features]).square().sum(1)

    def novelty(self, expected: Tensor, following: Tensor) -> Tensor:
        """The squared error, scaled so that an ordinary transition gives 1."""
        return self.error(expected, following) / self.usual_error
