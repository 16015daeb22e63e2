"""Logged exploration: now and then say another legal action, and record exactly how likely the one said was."""

from random import Random
from typing import NamedTuple

import numpy as np

from dialoop.core.protocols import Flags, Floats


class Pick(NamedTuple):
    action: int
    propensity: float


def explore(proposal: Pick, mask: Flags, preferences: Floats, rate: float, random: Random) -> Pick:
    """At `rate`, replace the proposal by one of the other legal actions, all equally likely.

    A proposal with a propensity below 1 was sampled from `preferences`. Another bot's is taken as given, and may be
    off the menu or against the rules. Where the rules leave a single action, there is nothing to explore.
    """
    if not rate or len(legal := np.flatnonzero(mask).tolist()) < 2:
        return proposal
    others = [action for action in legal if action != proposal.action]
    action = random.choice(others) if random.random() < rate else proposal.action
    proposed = float(preferences[action]) if proposal.propensity < 1 else float(action == proposal.action)
    return Pick(action, proposed * (1 - rate) + (1 - proposed) * rate / len(others))
