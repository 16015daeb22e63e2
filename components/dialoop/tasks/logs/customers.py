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
_FAINTEST = 1e-4  # chance
_EAGERNESS = 20  # so that `trust` is learned long before the networks overfit


class CustomerModel(Network):
    """An ensemble. An outcome between LOST and WON is a mix of them, which keeps its expectation.

    The features may hold each action's chance of winning by the rapport model, from column `chances` on. Each member
    learns from its own conversations how far to trust those, starting from not at all.
    """

    kind = "customers"
    codes: Tensor  # [actions, code]: actions with like codes share what is learned of their effects
    usual_odds: Tensor  # [actions]: the rapport model's mean log-odds where each was said

    def __init__(
        self,
        features: int,
        actions: int,
        code: int,
        intents: int,
        members: int,
        chances: int | None = None,
        hidden: int = 64,
    ) -> None:
        super().__init__()
        self.sizes = {"features": features, "actions": actions, "code": code, "intents": intents, "members": members}
        self.sizes |= {"chances": chances, "hidden": hidden}
        self.register_buffer("codes", torch.zeros(actions, code))
        self.register_buffer("usual_odds", torch.zeros(actions))
        self.trust = nn.Parameter(torch.zeros(members, 1, 1))
        self.state = Members(members, features, hidden)
        self.effects = Members(members, code, 2 * hidden)
        self.head = nn.Sequential(
            Members(members, hidden, hidden), nn.ReLU(), Members(members, hidden, intents + ENDINGS)
        )

    @classmethod
    def over(cls, features: int, codes: Tensor, intents: int, members: int, chances: int | None = None) -> Self:
        codes = torch.cat([codes, _INDIVIDUALITY * torch.eye(len(codes))], 1)
        model = cls(features, len(codes), codes.shape[1], intents, members, chances)
        model.codes.copy_(codes)
        return model

    def centre(self, chances: Tensor, action: Tensor) -> None:
        """`chances` are the rapport model's for the logged actions."""
        odds = chances.logit(_FAINTEST)
        self.usual_odds.fill_(odds.mean()).scatter_reduce_(0, action, odds, "mean", include_self=False)

    def forward(self, features: Tensor, action: Tensor) -> Tensor:
        """Logits of the next intent and of the endings, [members, batch, intents + ENDINGS]."""
        scale, shift = self.effects(self.codes[action] * 2).chunk(2, -1)
        logits: Tensor = self.head(torch.addcmul(shift, self.state(features), 1 + scale).relu()).float()
        if (chances := self.sizes["chances"]) is None:
            return logits
        usual, said = self.usual_odds[action, None], action.clamp(max=len(self.codes) - 2)  # a hand-off has no chance
        odds = features.gather(-1, chances + said[..., None]).logit(_FAINTEST)
        others, won = logits.split([logits.shape[-1] - 1, 1], -1)
        won = won + usual + (_EAGERNESS * self.trust).clamp(max=1) * (odds - usual)
        return torch.cat([others.log_softmax(-1), won], -1)
