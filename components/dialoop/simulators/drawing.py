"""Categorical draws for a whole batch."""

import numpy as np
from numpy.typing import NDArray

from dialoop.core.protocols import Ints


def draw(chances: NDArray[np.floating], random: np.random.Generator) -> Ints:
    """One column of each row. A row need not sum to 1."""
    totals = chances.cumsum(1)
    return np.asarray((totals > random.random((len(chances), 1)) * totals[:, -1:]).argmax(1))
