"""The logged turns that may take credit for a known outcome: what learners and estimators read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.tasks.logs.exchanges import Exchanges, dialogue_of
from dialoop.tasks.logs.utterances import Utterances


@dataclass(frozen=True)
class Episodes:
    """A row for each decision. Outcomes are scaled to [0, 1]: the user's own is `floor + span * outcome`."""

    rows: Ints  # of the exchanges
    features: Floats
    heard: Utterances
    action: Ints
    last: Flags
    outcome: Floats  # the episode's on its last row, and 0 before
    abandoned: Flags  # the customer left without a word, and with the lowest outcome
    floor: float
    span: float

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def dialogue(self) -> Ints:
        return dialogue_of(self.last)

    @cached_property
    def first(self) -> Ints:
        """The first row of each episode."""
        return np.flatnonzero(np.roll(self.last, 1))

    @cached_property
    def following(self) -> Ints:
        """The row of the next state; on an episode's last row, that row itself."""
        return np.arange(len(self)) + ~self.last


def episodes_of(exchanges: Exchanges, features: Floats, split: str, *, cap: float = 1.0) -> Episodes:
    """`cap` is the quantile of the outcomes above the lowest at which they are cut off, against freak amounts."""
    wanted = exchanges.table.select((pl.col("split") == split) & pl.col("outcome").is_not_null()).to_series()
    rows = np.flatnonzero(wanted.to_numpy() & exchanges.counted)
    last = exchanges.table["conversation_id"].gather(rows).is_last_distinct().to_numpy()
    outcome = exchanges.table["outcome"].to_numpy()[rows]
    floor = float(outcome.min(initial=0))
    gains = outcome[last & (outcome > floor)] - floor
    span = float(np.quantile(gains, cap)) if len(gains) else 1.0
    scaled = (np.minimum((outcome - floor) / span, 1) * last).astype(np.float32)
    abandoned = last & (scaled == 0) & ~exchanges.table["answered"].fill_null(False).to_numpy()[rows]
    heard, action = exchanges.heard.take(rows), exchanges.action[rows]
    return Episodes(rows, features[rows], heard, action, last, scaled, abandoned, floor, span)
