"""Dialogue acts as integers, which is how the kernels read and write them."""

import numpy as np

from dialoop.tasks.slots.kernel import Record, routine

INTENTS = (
    *("inform", "request", "recommend", "select", "nooffer", "nobook", "offerbook", "book"),
    *("reqmore", "greet", "welcome", "bye", "accept", "reject"),
)
INFORM, REQUEST, RECOMMEND, SELECT, NOOFFER, NOBOOK, OFFERBOOK, BOOK = range(8)
REQMORE, GREET, WELCOME, BYE, ACCEPT, REJECT = range(8, 14)

GENERAL = -1  # the domain of an act that has none
NO_SLOT, REF, CHOICE = -1, -2, -3

# Values. The i-th of a slot's vocabulary is KNOWN + i, and a time is KNOWN + its minutes.
# A reference to slot s of domain d ("the same area as the hotel") is -1 - (d * MAX_SLOTS + s).
UNSET, DONTCARE, OTHER, KNOWN = range(4)

MAX_ACTS = 48
ACTS = np.dtype([("count", "i4"), ("items", "i4", (MAX_ACTS, 4))], align=True)  # intent, domain, slot, value


@routine
def add(acts: Record, intent: int, domain: int, slot: int, value: int) -> None:
    if acts.count < MAX_ACTS:
        acts.items[acts.count, 0] = intent
        acts.items[acts.count, 1] = domain
        acts.items[acts.count, 2] = slot
        acts.items[acts.count, 3] = value
        acts.count += 1


@routine
def size(bits: int) -> int:
    """The number of slots in a set. Sets of slots are bit masks throughout."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
