"""Customers' messages as the tracker takes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.tasks.logs.codebook import Reading
from dialoop.text.redaction import CONTACTS, PLACEHOLDERS

SILENCE = 0  # the intent of no message at all; the menu's intents follow it
SLOTS = len(PLACEHOLDERS)
CONTACT_SLOTS = [PLACEHOLDERS.index(placeholder) for placeholder in CONTACTS]


class Utterances(NamedTuple):
    intent: Ints  # [rows]
    phase: Floats  # [rows, PHASE_SIZE]
    content: Floats  # [rows, CONTENT_SIZE]
    slots: Flags  # [rows, SLOTS]: which kinds of personal detail the message held
    novel: Flags  # [rows]

    @classmethod
    def of(cls, texts: Sequence[str] | pl.Series, reading: Reading) -> "Utterances":
        """`texts` are redacted. An empty one is silence, whatever its reading."""
        series = pl.Series(texts, dtype=pl.String).fill_null("")
        spoke = (series.str.strip_chars() != "").to_numpy()
        slots = np.stack([series.str.contains(name, literal=True).to_numpy() for name in PLACEHOLDERS], 1)
        return cls(
            np.where(spoke, reading.label + 1, SILENCE),
            reading.phase * spoke[:, None],
            reading.content * spoke[:, None],
            slots,
            reading.novel & spoke,
        )

    @property
    def gives_contact(self) -> Flags:
        return np.asarray(self.slots[:, CONTACT_SLOTS].any(1))

    def take(self, rows: Ints | Flags) -> "Utterances":
        return Utterances(self.intent[rows], self.phase[rows], self.content[rows], self.slots[rows], self.novel[rows])
