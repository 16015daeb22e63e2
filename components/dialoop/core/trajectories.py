"""Dialogues as a learner sees them: a row for each reply of the agent."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dialoop.core.protocols import Flags, Floats, Ints

UNKNOWN_ACTION = -1


@dataclass(frozen=True)
class Trajectories:
    """Whole dialogues, one after another."""

    features: Floats  # [rows, features]: the state in which the agent replied
    mask: Flags  # [rows, actions]
    action: Ints  # [rows]; UNKNOWN_ACTION where the reply is not on the menu
    reward: Floats  # [rows]
    last: Flags  # [rows]: the dialogue ends here; elsewhere the next row is the next state

    def __len__(self) -> int:
        return len(self.action)

    @property
    def dialogue(self) -> Ints:
        """The number of each row's dialogue, from 0."""
        return np.cumsum(self.last, dtype=np.int64) - self.last

    def take(self, rows: Flags | Ints | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def write(self, path: Path) -> None:
        save_file({field.name: np.ascontiguousarray(getattr(self, field.name)) for field in fields(self)}, path)
