"""What a step wants a person to see. The HTML report shows every artifact's findings."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel


class Table(BaseModel, frozen=True):
    title: str
    columns: list[str]
    rows: list[list[str | int | float | None]]


class Line(BaseModel, frozen=True):
    speaker: str
    text: str
    skill: str | None = None
    action: str | None = None


class Transcript(BaseModel, frozen=True):
    title: str
    turns: list[Line]


class Findings(BaseModel, frozen=True):
    notes: list[str] = []
    tables: list[Table] = []
    dialogues: list[Transcript] = []

    @classmethod
    def read(cls, folder: Path) -> Self:
        """An artifact need not have any."""
        path = folder / "findings.json"
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()

    def write(self, folder: Path) -> None:
        (folder / "findings.json").write_text(self.model_dump_json(indent=1), encoding="utf-8")
