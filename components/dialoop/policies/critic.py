"""The Q-function of bargaining: a value for each wording of each move, in list prices."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dialoop.policies.network import Network, masked, mlp

_RANK = 4
_WORDING_WORTH = 0.01  # the most that a wording adds or takes; with more, the critic fits noise in the text


class Menus(NamedTuple):
    """A batch of states, each with its candidates."""

    state: Tensor  # [batch, features]
    context: Tensor  # [batch, 2 * width]: embeddings of the listing and of the buyer's message
    moves: Tensor  # [batch, moves, move_features]; the first is the price over the list price
    wordings: Tensor  # [batch, moves, wordings, width]
    legal: Tensor  # [batch, moves]
    closes: Tensor  # [batch, moves]: it makes a deal at its price
    breaks: Tensor  # [batch, moves]: it ends the talks without one

    def take(self, rows: Tensor) -> "Menus":
        return Menus(*(field[rows] for field in self))


class Critic(Network):
    """A move that ends the talks has a known value. Any other's is learned, and is at most its own price."""

    kind = "critic"

    def __init__(
        self, features: int, move_features: int, moves: int, width: int, hidden: int, members: int, penalty: float,
        prior_weight: float,
    ) -> None:  # fmt: skip
        """`penalty` is for no deal. `prior_weight` is BRAC's: how much a move's log-probability in the logs counts."""
        super().__init__()
        self.sizes = {
            "features": features, "move_features": move_features, "moves": moves, "width": width, "hidden": hidden,
            "members": members, "penalty": penalty, "prior_weight": prior_weight,
        }  # fmt: skip
        self.penalty, self.prior_weight = penalty, prior_weight
        self.members = nn.ModuleList(mlp(features + move_features, hidden, hidden, 1) for _ in range(members))
        self.listener, self.speaker = nn.Linear(2 * width, _RANK), nn.Linear(width, _RANK, bias=False)
        self.prior = mlp(features, hidden, moves)

    def by_price(self, state: Tensor, moves: Tensor) -> Tensor:
        """[members, batch, moves]."""
        inputs = torch.cat([state[:, None].expand(-1, moves.shape[1], -1), moves], 2)
        shares = torch.stack([member(inputs)[..., 0] for member in self.members]).float().sigmoid()
        return shares * (moves[..., 0] + self.penalty) - self.penalty

    def by_wording(self, context: Tensor, wordings: Tensor) -> Tensor:
        """[batch, moves, wordings]."""
        fit = torch.einsum("br,bmwr->bmw", self.listener(context), self.speaker(wordings))
        return _WORDING_WORTH * fit.float().tanh()

    def known(self, menus: Menus, learned: Tensor) -> Tensor:
        """`learned`, [..., batch, moves], with the values of the moves that end the talks put in."""
        return torch.where(menus.closes, menus.moves[..., 0], learned.masked_fill(menus.breaks, -self.penalty))

    def log_prior(self, menus: Menus) -> Tensor:
        return masked(self.prior(menus.state), menus.legal).log_softmax(1)

    def forward(self, menus: Menus) -> Tensor:
        """Scores, [batch, moves, wordings]: the members' lowest value, and for BRAC the weighted prior."""
        values = self.known(menus, self.by_price(menus.state, menus.moves).amin(0))
        if self.prior_weight:
            values = values + self.prior_weight * self.log_prior(menus)
        worded = self.by_wording(menus.context, menus.wordings)
        # Counted from each move's best wording, so that a move does not gain by having more wordings to choose from.
        return masked(values[..., None] + worded - worded.amax(2, keepdim=True), menus.legal[..., None])


class LanguageAlone(Network):
    """Marks a bundle in which the language model picks the move itself. The model is among the assets."""

    kind = "language"

    def __init__(self) -> None:
        super().__init__()
        self.sizes = {}
