"""A logistic model of the outcome, in which every reply adds to a running total or takes from it.

What a reply does depends on how the customer opened, on what they have just said, and on whether it is news. A network
needs far more conversations to find that form by itself.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dialoop.policies.network import Network
from dialoop.tasks.logs.codebook import CONTENT_SIZE, PHASE_SIZE

# All weights have one prior, so these say how large each kind of effect is expected to be.
_OPENING, _INDIVIDUALITY, _LEVEL = 1.4, 0.15, 4.0


class Situation(NamedTuple):
    """The parts of a batch of states that the model reads."""

    opening: Tensor  # [batch, CONTENT_SIZE]
    heard: Tensor  # [batch, PHASE_SIZE]
    said: Tensor  # [batch, actions]: from 0 to 1, whether that action or a paraphrase has been used
    standing: Tensor  # [batch, standing]: what bears on the outcome whatever is said next


class Rapport(Network):
    kind = "rapport"
    codes: Tensor  # [actions, PHASE_SIZE], for the trainer to fill: actions with like codes have like effects

    def __init__(self, actions: int, standing: int) -> None:
        super().__init__()
        self.sizes = {"actions": actions, "standing": standing}
        self.register_buffer("codes", torch.zeros(actions, PHASE_SIZE))
        self.effects = nn.Parameter(torch.zeros(2, PHASE_SIZE + actions, CONTENT_SIZE + PHASE_SIZE + 2))
        self.standing = nn.Parameter(torch.zeros(standing, 1))
        self.level = nn.Parameter(torch.zeros(actions))

    def forward(self, situation: Situation, action: Tensor) -> tuple[Tensor, Tensor]:
        """For `action`, [batch, choices]: its log-odds of winning at once, less the total; and what it adds to that."""
        codes = torch.cat([self.codes, _INDIVIDUALITY * torch.eye(len(self.codes))], 1)
        said = situation.said.gather(1, action)

        def effect(weights: Tensor, news: Tensor | float) -> Tensor:
            opening, heard, first, again = (codes @ weights).T.split([CONTENT_SIZE, PHASE_SIZE, 1, 1])
            taste: Tensor = _OPENING * news * (situation.opening @ opening).gather(1, action)
            repetition: Tensor = first[0, action].lerp(again[0, action], said)
            taste = taste + (situation.heard @ heard).gather(1, action)
            return taste + repetition

        level = situation.standing @ self.standing + _LEVEL * (self.level[action] - 1)
        return level + effect(self.effects[0], 1.0), effect(self.effects[1], 1 - said)
