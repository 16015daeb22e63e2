"""An agenda user's private state, and the draws that make each user different."""

import numpy as np

from dialoop.simulators.slots.goals import MAX_PARTS
from dialoop.tasks.slots.acts import DONTCARE
from dialoop.tasks.slots.kernel import Record, routine
from dialoop.tasks.slots.schema import MAX_SLOTS

USER = np.dtype(
    [
        ("random", "u8"),
        ("goal", "i4"),
        ("part", "i4"),  # of the goal; the number of parts once the user has said goodbye
        # Habits
        ("initiative", "i4"),  # the most acts that it volunteers in a turn
        ("hasty", "?"),  # runs on to questions and booking details before the search is settled
        ("reticent", "?"),  # keeps required slots and details until asked
        ("vague", "?"),  # opens a domain without a constraint
        ("brisk", "?"),  # takes the first answers to its questions, and moves on with constraints unsaid
        ("stubborn", "?"),  # answers no question while one of its own is open
        ("patience", "f4"),
        # The part in hand. The sets are of slots.
        *((name, "i4") for name in ("given", "asked", "answered", "due")),  # due: asked of the user, or misheard
        *((name, "?") for name in ("opened", "settled", "offered", "demanded", "agreed", "booked", "nudged")),
        ("values", "i4", MAX_SLOTS),  # what the user stands by now
        ("verdict", "i4"),  # on a concession just heard: ACCEPT, REJECT or 0
        # The truth about each part, which the user may not know
        ("right", "i4", MAX_PARTS),  # attributes whose last answer is true of `row`
        ("row", "i4", MAX_PARTS),
        ("heard", "i4", MAX_PARTS),  # all attributes told
        ("failed", "?"),
        ("turns", "i4"),
        ("acts", "i4"),
    ],
    align=True,
)
NOBODY = np.zeros(1, USER)


@routine
def chance(user: Record) -> float:
    """Uniform on [0, 1), by SplitMix64. Each dialogue has a stream of its own, so that arms can be paired."""
    user.random += np.uint64(0x9E3779B97F4A7C15)
    z = user.random
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@routine
def draw_habits(user: Record, patience: float) -> None:
    user.initiative = 1 + int(4 * chance(user))
    user.hasty, user.reticent, user.vague = chance(user) < 0.35, chance(user) < 0.3, chance(user) < 0.2
    user.brisk, user.stubborn = chance(user) < 0.5, chance(user) < 0.3
    user.patience = patience * (0.6 + 0.8 * chance(user))


@routine
def stand_by(user: Record, goal: Record, settled: bool) -> None:
    """Take up the first try's values, or the final ones."""
    user.settled = settled
    for slot in range(MAX_SLOTS):
        user.values[slot] = goal.wanted[user.part, slot] if settled else goal.tried[user.part, slot]


@routine
def cared_for(values: Record) -> int:
    slots = 0
    for slot in range(len(values)):
        slots |= (values[slot] > DONTCARE) << slot
    return slots


@routine
def revised(goal: Record, part: int) -> int:
    """The slots in which the fall-back differs from the first try."""
    slots = 0
    for slot in range(MAX_SLOTS):
        slots |= (goal.wanted[part, slot] != goal.tried[part, slot]) << slot
    return slots


@routine
def fall_back(user: Record, goal: Record) -> None:
    """Drop the first try. What the user learned under it is of no more use."""
    user.due |= revised(goal, user.part)
    user.offered, user.asked, user.answered = False, 0, 0
    stand_by(user, goal, True)
