"""Finds the entry of the menu that a logged reply comes closest to."""

from dialoop.core.protocols import Flags, Ints
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.tasks.slots import acts as a
from dialoop.tasks.slots.acts import size
from dialoop.tasks.slots.batch import Records
from dialoop.tasks.slots.database import Database
from dialoop.tasks.slots.kernel import Record, kernel, routine
from dialoop.tasks.slots.menu import ground
from dialoop.tasks.slots.tracker import kinds_said


@kernel
def nearest_actions(
    states: Records, rows: Ints, logged: Records, mask: Flags, db: Database, scratch: Records, actions: Ints
) -> None:
    """actions[i] is the legal action with the greatest overlap with logged[i]. A tie goes to the more general one."""
    for number, row in enumerate(rows):
        kinds, slots = _gist(logged[number], db)
        actions[number], best = UNKNOWN_ACTION, 0.0
        for action in range(mask.shape[1] if kinds else 0):
            if mask[number, action]:
                ground(states[row], db, action, scratch[0])
                own_kinds, own_slots = _gist(scratch[0], db)
                overlap = (2 * size(kinds & own_kinds) + size(slots & own_slots)) / (
                    2 * size(kinds | own_kinds) + size(slots | own_slots)
                )
                if overlap > best:
                    actions[number], best = action, overlap


@routine
def _gist(acts: Record, db: Database) -> tuple[int, int]:
    """The kinds of act, and a set of the slots stated, the slots asked for, and the concession's step."""
    slots = 0
    for number in range(acts.count):
        intent, d, slot, value = acts.items[number]
        if slot >= 0 and slot == db.domains[d].concession:
            slots |= 1 << 32 + min(value, 30)
        elif slot >= 0:
            slots |= 1 << slot + (16 if intent == a.REQUEST else 0)
    return kinds_said(acts, db), slots
