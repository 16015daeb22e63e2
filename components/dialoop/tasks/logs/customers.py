"""A model of what a customer does after the agent's turn."""

from typing import Self

import torch
from torch import Tensor, nn

from dialoop.policies.network import Network
from dialoop.policies.values import Members

# The last outputs: the customer abandons the episode, or sees it through to the lowest outcome, or to the highest.
ENDINGS = 3
ABANDONED, LOST, WON = range(-ENDINGS, 0)
_INDIVIDUALITY = 0.4  # the weight of an action's identity, beside its code


class CustomerModel(Network):
    """An ensemble. An outcome between LOST and WON is a mix of them, which keeps its expectation."""

    kind = "customers"
    codes: Tensor  # [actions, code]: actions with like codes share what is learned of their effects

    def __init__(self, features: int, actions: int, code: int, intents: int, members: int, hidden: int = 64) -> None:
        super().__init__()
        self.sizes = {"features": features, "actions": actions, "code": code, "intents": intents, "members": members}
        self.sizes["hidden"] = hidden
        self.register_buffer("codes", torch.zeros(actions, code))
        self.state = Members(members, features, hidden)
        self.effects = Members(members, code, 2 * hidden)
        self.head = nn.Sequential(
            Members(members, hidden, hidden), nn.ReLU(), Members(members, hidden, intents + ENDINGS)
        )

    @classmethod
    def over(cls, features: int, codes: Tensor, intents: int, members: int, hidden: int = 64) -> Self:
        codes = torch.cat([codes, _INDIVIDUALITY * torch.eye(len(codes))], 1)
        model = cls(features, len(codes), codes.shape[1], intents, members, hidden)
        model.codes.copy_(codes)
        return model

    def forward(self, features: Tensor, action: Tensor) -> Tensor:
        """Logits of the next intent and of the endings, [members, batch, intents + ENDINGS]."""
        scale, shift = self.effects(self.codes[action] * 2).chunk(2, -1)
        logits: Tensor = self.head(torch.addcmul(shift, self.state(features), 1 + scale).relu())
        return logits.float()
