"""A corpus folded through a task's state function: what skill discovery and imitation read."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from dialoop.core.protocols import Floats, Spaces
from dialoop.core.trajectories import Trajectories


@dataclass(frozen=True)
class Replay:
    """A row for each agent turn of every split. The three tables line up."""

    spaces: Spaces
    actions: list[str]  # the names on the menu
    turns: pl.DataFrame  # conversation_id, turn, split, action (a name), text
    trajectories: Trajectories
    spoken: Floats  # [rows, phase_features]: the state just after the agent's message, before the user's reply

    def split(self, name: str) -> Trajectories:
        return self.trajectories.take((self.turns["split"] == name).to_numpy())

    @classmethod
    def read(cls, folder: Path) -> Self:
        menu = json.loads((folder / "menu.json").read_bytes())
        return cls(
            Spaces(**menu["spaces"]),
            menu["actions"],
            pl.read_parquet(folder / "turns.parquet", glob=False),
            Trajectories.read(folder / "trajectories.safetensors"),
            np.load(folder / "spoken.npy"),
        )

    def write(self, folder: Path) -> None:
        menu = {"spaces": asdict(self.spaces), "actions": self.actions}
        (folder / "menu.json").write_text(json.dumps(menu), encoding="utf-8")
        self.turns.write_parquet(folder / "turns.parquet")
        self.trajectories.write(folder / "trajectories.safetensors")
        np.save(folder / "spoken.npy", self.spoken)
