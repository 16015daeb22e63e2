"""Fixed, written sub-goals in the manner of GoChat (Liu et al. 2020): the baseline that discovers nothing."""

import numpy as np

from dialoop.core.protocols import Floats
from dialoop.tasks.slots import features as f

# A state is in the first whose test it meets, else in the last: waiting for the user's next wish.
_TESTS = ((f.LEAVING,), (f.NO_MATCH,), (f.LACKS_REQUIRED, f.UNCONSTRAINED), (f.TO_OFFER,), (f.OWING,))
_BOOKING = ((f.LACKS_DETAILS, f.HAGGLING), (f.TO_BOOK,))


def written_memberships(states: Floats) -> Floats:
    """[states, sub-goals], for the sub-goals that occur."""
    on = states[:, f.EMBEDDED :] > 0.5
    tests = [*(on[:, columns].any(1) for columns in (*_TESTS, *_BOOKING)), np.ones(len(on), bool)]
    first = np.unique(np.argmax(tests, axis=0), return_inverse=True)[1]
    memberships: Floats = np.eye(first.max() + 1, dtype=np.float32)[first]
    return memberships
