"""Sellers that follow one written habit, within the same rules as the learned ones."""

import numpy as np

from dialoop.core.protocols import Floats
from dialoop.tasks.bargain.menu import ACCEPT, HOLD, MEET, MOVES, SPLIT, WORDINGS
from dialoop.tasks.bargain.situations import Situations

_NEAR = 0.05  # of the list price


def never_concede(situations: Situations) -> Floats:
    return _ranked([[HOLD]] * len(situations.positions))


def split_the_difference(situations: Situations) -> Floats:
    """Answers each bid with the midpoint, and takes a bid that is near enough."""
    orders = []
    for listing, talks, _, _ in situations.positions:
        near = talks.ask - (talks.bid or 0) <= _NEAR * listing.list_price
        orders.append([ACCEPT, MEET, HOLD] if near else [SPLIT, MEET, ACCEPT, HOLD] if talks.just_bid else [HOLD])
    return _ranked(orders)


def _ranked(orders: list[list[int]]) -> Floats:
    scores = np.zeros((len(orders), len(MOVES), WORDINGS), np.float32)
    for row, order in enumerate(orders):
        scores[row, order] = np.arange(len(order), 0, -1)[:, None]
    return scores
