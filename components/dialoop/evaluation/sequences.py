"""Confidence sequences: intervals that hold at all times at once, so a test may be read as often as one likes.

These are empirical-Bernstein sequences (Howard, Ramdas, McAuliffe and Sekhon, 2021, theorem 4). If X is at least -c,
exp(l sum(X - E X) - psi(l) sum(X^2)) is a supermartingale for psi(l) = (-log(1 - cl) - cl) / c^2, and so is its mean
over a grid of l. They need no normal approximation, and the true rates may change while the test runs.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, logsumexp

Values = NDArray[np.float64]
Counts = NDArray[np.int64]

_BETS = 0.8 * 0.5 ** (np.arange(22) / 2)  # c x l; the small ones serve tests of tens of millions of users
_SPLIT_PRIOR = 100  # pseudo-users: the split check is sharpest at errors of a few points
_SPLIT_ALPHA = 0.001


class Band(NamedTuple):
    """One entry for each look."""

    value: Values
    low: Values
    high: Values


def mean_sequence(values: Values, looks: Counts, alpha: float) -> Band:
    """The mean of the first `looks` values, which lie in [0, 1]."""
    mean = np.cumsum(values)[looks - 1] / looks
    radius = _boundary(np.cumsum(_surprise(values) ** 2)[looks - 1], 1, alpha) / looks
    return Band(mean, np.maximum(mean - radius, 0), np.minimum(mean + radius, 1))


def difference_sequence(values: Values, treated: NDArray[np.bool_], share: float, looks: Counts, alpha: float) -> Band:
    """Treated minus control, where each unit was treated with probability `share`. Values lie in [0, 1]."""
    effects = _surprise(values) * np.where(treated, 1 / share, -1 / (1 - share))  # each is unbiased for its own effect
    centre = np.cumsum(effects)[looks - 1] / looks
    radius = _boundary(np.cumsum(effects**2)[looks - 1], 1 / min(share, 1 - share), alpha) / looks
    rival, control = (np.cumsum(values * arm) / np.maximum(np.cumsum(arm), 1) for arm in (treated, ~treated))
    plain = (rival - control)[looks - 1]  # what a reader would work out from the two arms
    return Band(plain, np.clip(centre - radius, -1, plain), np.clip(centre + radius, plain, 1))


def split_is_broken(treated: int, total: int, share: float) -> bool:
    """A beta mixture's likelihood ratio. It errs in at most 1 of 1,000 tests, however often it is read."""
    a, b, control = _SPLIT_PRIOR * share, _SPLIT_PRIOR * (1 - share), total - treated
    evidence = (
        betaln(a + treated, b + control) - betaln(a, b) - treated * math.log(share) - control * math.log1p(-share)
    )
    return bool(evidence > -math.log(_SPLIT_ALPHA))


def _surprise(values: Values) -> Values:
    """Each value minus a forecast from those before it."""
    forecast: Values = (np.cumsum(values) - values + 0.5) / np.arange(1, len(values) + 1)
    return values - forecast


def _boundary(variation: Values, scale: float, alpha: float) -> Values:
    """The sum at which the mixture reaches 2 / alpha. Newton's steps come down from above, so none is too narrow."""
    bets = _BETS / scale
    cost = np.outer(variation, (-np.log1p(-_BETS) - _BETS) / scale**2) + math.log(2 * len(_BETS) / alpha)
    total: Values = (cost / bets).min(axis=1)
    for _ in range(4):
        logs = np.outer(total, bets) - cost
        excess = logsumexp(logs, axis=1)
        total = total - excess / (np.exp(logs - excess[:, None]) @ bets)
    return total
