"""Carry a catalogue's actions over to a newly mined codebook."""

from collections.abc import Sequence

import numpy as np

from dialoop.core.protocols import Ints
from dialoop.tasks.logs.codebook import Side

UNCLAIMED = -1


def claim_prototypes(side: Side, anchors: Sequence[Sequence[int]]) -> Ints:
    """For each prototype, the entry that it belongs to. `anchors` has the prototypes of each entry's examples.

    A prototype goes to the entry with most examples in it, and the others of its cluster follow the nearest of those.
    So an action keeps its turns when mining splits it, or joins it with another. A cluster with no example is new.
    """
    votes = np.zeros((len(side.groups), len(anchors) + 1))
    for entry, prototypes in enumerate(anchors):
        np.add.at(votes[:, entry], list(prototypes), 1)
    owners = np.full(len(side.groups), UNCLAIMED)
    for group in np.unique(side.groups):
        members = np.flatnonzero(side.groups == group)
        if len(held := members[votes[members].any(1)]):
            distances = np.linalg.norm(side.prototypes[members, None] - side.prototypes[held], axis=2)
            owners[members] = votes[held].argmax(1)[distances.argmin(1)]
    return owners
