"""What an evaluation concluded about a candidate, whatever the task and the method."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel


class Interval(BaseModel, frozen=True):
    value: float
    low: float
    high: float


class Measure(BaseModel, frozen=True):
    """One quantity on both arms. A guardrail is a measure with a `passed`."""

    name: str
    baseline: Interval
    candidate: Interval
    passed: bool | None = None


class Verdict(BaseModel, frozen=True):
    verdict: Literal["better", "worse", "inconclusive"]
    reason: str  # one or two sentences for the person who approves
    method: str  # how it was measured, with the simulator's version where there is one
    metric: str  # what the three intervals measure
    baseline: Interval
    candidate: Interval
    difference: Interval
    measures: tuple[Measure, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "verdict.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "verdict.json").write_text(self.model_dump_json(indent=2), encoding="utf-8")
