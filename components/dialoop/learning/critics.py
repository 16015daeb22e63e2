"""EMaQ, CQL and BRAC for the bargaining critic: one loss, of which each learner turns on its own term."""

from typing import NamedTuple

import torch
from torch import Tensor

from dialoop.agent.bargain_transitions import Transitions
from dialoop.core.settings.bargain import CriticSettings, Learner
from dialoop.learning.offline.descent import Curve, Keeper, Schedule, descend
from dialoop.policies.critic import Critic
from dialoop.policies.network import masked
from dialoop.text.hardware import reproducible

_TWINS = 2
_SOFTNESS = 0.1  # of CQL's log-sum-exp, in list prices


class Terms(NamedTuple):
    conservatism: float = 0  # CQL: the log-sum-exp over the candidates, minus the logged move's value
    prior_weight: float = 0  # BRAC: the log-probability of a move in the logs, in backups and in the pick


# With neither term it is EMaQ, which backs up the best of the candidates.
TERMS: dict[Learner, Terms] = {"emaq": Terms(), "cql": Terms(conservatism=0.003), "brac": Terms(prior_weight=0.005)}


def learn_critic(
    transitions: Transitions, terms: Terms, settings: CriticSettings, seed: int, keeper: Keeper | None = None
) -> tuple[Critic, Curve]:
    menus, logged = transitions.menus, transitions.logged
    count, moves, _, width = menus.wordings.shape
    imitable = (logged.move >= 0) & menus.legal.gather(1, logged.move.clamp(min=0)[:, None])[:, 0]

    def loss(critic: Critic, target: Critic, rows: Tensor) -> Tensor:
        now, move = menus.take(rows), logged.move[rows].clamp(min=0)[:, None]
        with torch.no_grad():
            onward = settings.discount * target(menus.take((rows + 1) % count)).amax((1, 2))
            ending = torch.where(logged.revenue[rows] > 0, logged.revenue[rows], -settings.no_deal_penalty)
            goal = torch.where(logged.goes_on[rows], onward, ending)
        priced = critic.by_price(now.state, logged.numbers[rows, None])[..., 0]  # [twins, batch]
        # The wording's term learns what the price's leaves unexplained.
        worded = critic.by_wording(now.context, logged.wording[rows, None, None])[:, 0, 0]
        errors = (priced - goal).square().mean(0) + (worded - (goal - priced.detach().mean(0))).square()
        total = (errors * logged.answered[rows]).mean()
        if terms.conservatism:
            # Over prices alone: set against generated wordings, the logged one would teach it to spot human text.
            values = masked(critic.known(now, critic.by_price(now.state, now.moves)), now.legal)
            said = torch.where(logged.answered[rows], priced, values.gather(2, move.expand(_TWINS, -1, -1))[..., 0])
            gap = _SOFTNESS * (values / _SOFTNESS).logsumexp(2) - said
            total = total + terms.conservatism * (gap * imitable[rows]).mean()
        if terms.prior_weight:
            total = total - (critic.log_prior(now).gather(1, move)[:, 0] * imitable[rows]).mean()
        return total

    with reproducible(seed):
        sizes = (menus.state.shape[1], menus.moves.shape[2], moves, width, settings.hidden, _TWINS)
        critic = Critic(*sizes, settings.no_deal_penalty, terms.prior_weight)
        schedule = Schedule(settings.updates, rate=2e-3, decay=0.1, averaging=0.01, precision="fp32")
        return descend(critic, loss, count, schedule, seed, keeper=keeper)
