"""What the gate did with a candidate."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel


class Release(BaseModel, frozen=True):
    version: str
    champion: str  # the version that it was compared with
    outcome: str  # a sentence for the person who ran the pipeline

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "release.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "release.json").write_text(self.model_dump_json(indent=1), encoding="utf-8")
