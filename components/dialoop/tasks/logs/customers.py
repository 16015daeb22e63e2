"""A model of what a customer does after the agent's turn."""

import torch
from torch import Tensor, nn

from dialoop.policies.network import Network
from dialoop.policies.values import Members

# The last outputs: the customer abandons the episode, or sees it through to the lowest outcome, or to the highest.
ENDINGS = 3
ABANDONED, LOST, WON = range(-ENDINGS, 0)


class CustomerModel(Network):
    """An ensemble. An outcome between LOST and WON is a mix of them, which keeps its expectation."""

    kind = "customers"

    def __init__(self, features: int, actions: int, intents: int, members: int, hidden: int = 64) -> None:
        super().__init__()
        self.sizes = {"features": features, "actions": actions, "intents": intents, "members": members}
        self.sizes["hidden"] = hidden
        self.state = Members(members, features, hidden)
        self.effects = nn.Parameter(torch.randn(members, actions, 2 * hidden) * 0.1)
        self.head = nn.Sequential(
            Members(members, hidden, hidden), nn.ReLU(), Members(members, hidden, intents + ENDINGS)
        )

    def forward(self, features: Tensor, action: Tensor) -> Tensor:
        """Logits of the next intent and of the endings, [members, batch, intents + ENDINGS]."""
        scale, shift = (nn.functional.one_hot(action, self.effects.shape[1]).float() @ self.effects).chunk(2, -1)
        logits: Tensor = self.head(torch.addcmul(shift, self.state(features), 1 + scale).relu())
        return logits.float()
