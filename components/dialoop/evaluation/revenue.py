"""Judging sellers: a paired test on simulated buyers, and fitted Q evaluation on human dialogues."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialoop.agent.bargain_transitions import Transitions
from dialoop.core.protocols import Floats, Ints
from dialoop.core.verdict import Interval, Measure, Verdict
from dialoop.evaluation.paired import contrasts

METRIC = "revenue over list price"
_REPLICATES, _BACKUPS, _RIDGE = 100, 14, 0.1


class Sales(NamedTuple):
    """[buyers, seeds, listings] each."""

    revenue: Floats
    turns: Floats
    breaches: Floats


def by_listing(values: NDArray[np.float32 | np.bool_]) -> Floats:
    """Negotiations over one listing are not independent, so listings are what is resampled."""
    means: Floats = values.reshape(-1, values.shape[-1]).mean(0)
    return means


def compare(before: Sales, after: Sales, seed: int) -> list[tuple[Interval, Interval, Interval]]:
    """Revenue, acceptance, turns and breaches: each one's interval before, after, and for the change."""
    measured = [by_listing(values) for arm in (before, after) for values in (arm.revenue, arm.revenue > 0, *arm[1:])]
    return list(contrasts(np.array([(values, np.ones_like(values)) for values in measured]), seed))


def judge_sales(baseline: Sales, candidate: Sales, method: str, seed: int) -> Verdict:
    """`better` needs the whole 95% interval of the gain above 0, and no reply that breaks a rule."""
    (before, after, gain), deals, turns, breaches = compare(baseline, candidate, seed)
    broken = int(candidate.breaches.sum())
    verdict: Literal["better", "worse", "inconclusive"] = "inconclusive"
    if broken or gain.high < 0:
        verdict = "worse"
    elif gain.low > 0:
        verdict = "better"
    rules = f"{broken:,} of its replies broke a rule" if broken else "no reply broke a rule"
    return Verdict(
        verdict=verdict,
        reason=f"Revenue changes by {gain.value:+.3f} list prices (95% interval {gain.low:+.3f} to {gain.high:+.3f}), "
        f"and {rules}.",
        method=method,
        metric=METRIC,
        baseline=before,
        candidate=after,
        difference=gain,
        measures=(
            Measure(name="acceptance rate", baseline=deals[0], candidate=deals[1]),
            Measure(name="replies in a negotiation", baseline=turns[0], candidate=turns[1]),
            Measure(
                name="rules broken in a negotiation", baseline=breaches[0], candidate=breaches[1], passed=not broken
            ),
        ),
    )


def fitted_q(transitions: Transitions, moves: Ints | None, seed: int) -> Interval:
    """The revenue of a policy that makes `moves`, or of the logged sellers, with a bootstrap over dialogues.

    The values are a ridge regression of their own, so they share nothing with the critic that made the moves.
    """
    menus, logged = transitions.menus, transitions.logged
    state, numbers, answered, revenue, goes_on, dialogue = (
        each.numpy()
        for each in (menus.state, logged.numbers, logged.answered, logged.revenue, logged.goes_on, logged.dialogue)
    )
    rows, said = np.arange(len(state)), logged.move.numpy()
    move = said.clip(0) if moves is None else moves
    chosen, closes, breaks = (each.numpy()[rows, move] for each in (menus.moves, menus.closes, menus.breaks))
    if moves is None:  # a logged seller who never replied lost the sale
        chosen = np.where((closes | breaks)[:, None] & ~answered[:, None], chosen, numbers)
        closes, breaks = ~answered & (said >= 0) & ~breaks, ~answered & ((said < 0) | breaks)
        chosen[closes, 0] = np.where(state[closes, 1] > 0, state[closes, 1], state[closes, 0])
    seen, wanted = _basis(state, numbers)[answered], _basis(state, chosen)
    first, random, estimates = np.diff(dialogue, prepend=-1) > 0, np.random.default_rng(seed), []
    for replicate in range(_REPLICATES + 1):
        counts = random.poisson(size=dialogue.max() + 1)[dialogue] if replicate else np.ones(len(rows))
        weighted = seen.T * counts[answered]
        inverse, values = np.linalg.inv(weighted @ seen + _RIDGE * np.eye(seen.shape[1])), np.zeros(len(rows))
        for _ in range(_BACKUPS):
            goals = np.where(goes_on, np.roll(values, -1), revenue)[answered]
            learned = (wanted @ (inverse @ (weighted @ goals))).clip(0, chosen[:, 0])
            values = np.where(closes, chosen[:, 0], learned * ~breaks)
        estimates.append((values * counts)[first].sum() / max(counts[first].sum(), 1))
    low, high = np.quantile(estimates[1:], (0.025, 0.975))
    return Interval(value=estimates[0], low=low, high=high)


def _basis(state: Floats, move: Floats) -> NDArray[np.float64]:
    """Every product of one of the state's numbers, or 1, with one of the move's, the square of its concession, or 1."""
    ones = np.ones((len(state), 1))
    products: NDArray[np.float64] = (
        np.hstack([ones, state])[:, :, None] * np.hstack([ones, move, move[:, 1:2] ** 2])[:, None]
    )
    return products.reshape(len(state), -1)
