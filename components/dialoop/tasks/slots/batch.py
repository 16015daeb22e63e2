"""The state function over a batch of dialogues: the entry points that serving and log replay call."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.tasks.slots.database import Database
from dialoop.tasks.slots.features import TRACKED, describe
from dialoop.tasks.slots.kernel import Record, kernel, routine
from dialoop.tasks.slots.menu import ACTIONS, ground, legal
from dialoop.tasks.slots.tracker import hear_agent, hear_user

Records = NDArray[Any]


class View(NamedTuple):
    """What can be seen of a batch of states."""

    tracked: Floats  # [batch, TRACKED]
    keys: Ints  # [batch, 2]
    mask: Flags  # [batch, actions]

    @classmethod
    def empty(cls, size: int) -> Self:
        return cls(
            np.empty((size, TRACKED), np.float32), np.empty((size, 2), np.int64), np.empty((size, len(ACTIONS)), bool)
        )


@routine
def observe(state: Record, db: Database, view: View, row: int) -> None:
    describe(state, db, view.tracked[row], view.keys[row])
    legal(state, db, view.mask[row])


@kernel
def look(states: Records, rows: Ints, db: Database, view: View) -> None:
    """Fill view[i] from states[rows[i]]."""
    for number, row in enumerate(rows):
        observe(states[row], db, view, number)


@kernel
def listen(states: Records, rows: Ints, acts: Records, db: Database) -> None:
    """Fold the user's turn acts[i] into states[rows[i]]."""
    for number, row in enumerate(rows):
        hear_user(states[row], acts[number], db)


@kernel
def overhear(states: Records, rows: Ints, acts: Records, db: Database) -> None:
    """The same for the agent's turn."""
    for number, row in enumerate(rows):
        hear_agent(states[row], acts[number], db)


@kernel
def phrase(states: Records, rows: Ints, actions: Ints, db: Database, acts: Records) -> None:
    """Write to acts[i] what actions[i] says in states[rows[i]]."""
    for number, row in enumerate(rows):
        ground(states[row], db, actions[number], acts[number])
