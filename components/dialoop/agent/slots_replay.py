"""Folds a corpus's acts through the slot-filling state function, many dialogues in step."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dialoop.core.protocols import Ints
from dialoop.tasks.slots.acts import ACTS
from dialoop.tasks.slots.batch import View, listen, look, overhear
from dialoop.tasks.slots.labelling import nearest_actions
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.tracker import BLANK

_BATCH = 8192  # dialogues


@dataclass(frozen=True)
class Folded:
    """A row for each turn that is not the user's."""

    before: View
    after: View
    action: Ints


def fold(turns: pl.DataFrame, ontology: Ontology) -> Folded:
    """`turns` is a corpus's, in order."""
    replies = (turns["speaker"] != "user").to_numpy()
    row_of = np.cumsum(replies) - 1
    folded = Folded(View.empty(int(replies.sum())), View.empty(int(replies.sum())), np.empty(replies.sum(), np.int64))
    lengths = turns["conversation_id"].rle().struct.field("len").to_numpy().astype(np.int64)
    starts, db = np.cumsum(lengths) - lengths, ontology.db
    for first in range(0, len(starts), _BATCH):
        start, length = starts[first : first + _BATCH], lengths[first : first + _BATCH]
        acts = [each or () for each in turns["acts"].slice(start[0], length.sum()).to_list()]
        states = BLANK.repeat(len(start))
        for place in range(length.max()):
            going = np.flatnonzero(length > place)
            users, agents = going[~replies[start[going] + place]], going[replies[start[going] + place]]
            heard, said = (
                ontology.encode([acts[at] for at in start[who] - start[0] + place]) for who in (users, agents)
            )
            listen(states, users, heard, db)
            before, after, action = View.empty(len(agents)), View.empty(len(agents)), np.empty(len(agents), np.int64)
            look(states, agents, db, before)
            nearest_actions(states, agents, said, before.mask, db, np.zeros(1, ACTS), action)
            overhear(states, agents, said, db)
            look(states, agents, db, after)
            rows = row_of[start[agents] + place]
            folded.action[rows] = action
            for whole, part in ((folded.before, before), (folded.after, after)):
                whole.tracked[rows], whole.keys[rows], whole.mask[rows] = part
    return folded
