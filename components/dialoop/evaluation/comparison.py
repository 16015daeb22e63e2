"""Algorithms side by side: means over seeds with t intervals, and how fast each nears the written rules."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy import stats

from dialoop.core.findings import Table
from dialoop.core.verdict import Interval

Curve = list[tuple[float, float]]  # simulated turns used, success


class Result(BaseModel, frozen=True):
    """One run. Its curve ends at its final success."""

    rate: float
    batch: int
    curve: Curve
    turns: float
    acts: float
    precision: float
    option_entropy: float | None

    def area(self) -> float:
        turns, success = zip(*self.curve, strict=True)
        return float(np.trapezoid(success, turns))

    def success_at(self, turns: float) -> float:
        played, success = zip(*self.curve, strict=True)
        return float(np.interp(turns, played, success))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "result.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "result.json").write_text(self.model_dump_json(), encoding="utf-8")


class Row(BaseModel, frozen=True):
    success: Interval
    turns: Interval
    acts_per_turn: Interval
    inform_precision: Interval
    option_entropy: Interval | None
    turns_to_90: Interval  # a run that never gets there counts as the whole budget
    reached_90: int  # how many runs do
    early_success: Interval | None  # at `Comparison.early_budget`
    rate: float
    batch: int
    curve: Curve


class Comparison(BaseModel, frozen=True):
    seeds: int
    early_budget: float | None  # where dialoop's mean curve reaches 85% of the rules' success
    algorithms: dict[str, Row]

    def table(self) -> Table:
        columns = ["algorithm", "success %", "turns", "acts per turn", "inform precision", "option entropy"]
        early = f"success % at {self.early_budget / 1000:.1f}k" if self.early_budget is not None else "early success %"
        rows: list[list[str | int | float | None]] = [
            [
                *(name, _cell(row.success, 100, 1), _cell(row.turns, 1, 1), _cell(row.acts_per_turn, 1, 2)),
                *(_cell(row.inform_precision, 1, 2), _cell(row.option_entropy, 1, 1), self._speed(row)),
                _cell(row.early_success, 100, 1),
            ]
            for name, row in self.algorithms.items()
        ]
        title = f"Means over {self.seeds} seeds, with 95% intervals"
        return Table(title=title, columns=[*columns, "thousand turns to 90% of rules", early], rows=rows)

    def _speed(self, row: Row) -> str:
        if row.reached_90 == self.seeds:
            return _cell(row.turns_to_90, 1e-3, 1)
        return (
            f"over {row.turns_to_90.value / 1000:.0f} ({row.reached_90} of {self.seeds})" if row.reached_90 else "never"
        )


def compare(results: Mapping[str, Sequence[Result]]) -> Comparison:
    """`results` has the same number of runs for each algorithm, "rules" among them."""
    rules = np.mean([run.curve[-1][1] for run in results["rules"]]).item()
    curves = {name: _mean_curve(runs) for name, runs in results.items()}
    early = crossing(curves["dialoop"], 0.85 * rules) if "dialoop" in curves else None
    rows = {}
    for name, runs in results.items():
        crossings = [crossing(run.curve, 0.9 * rules) for run in runs]
        entropies = [run.option_entropy for run in runs if run.option_entropy is not None]
        rows[name] = Row(
            success=over_seeds([run.curve[-1][1] for run in runs]),
            turns=over_seeds([run.turns for run in runs]),
            acts_per_turn=over_seeds([run.acts for run in runs]),
            inform_precision=over_seeds([run.precision for run in runs]),
            option_entropy=over_seeds(entropies) if entropies else None,
            turns_to_90=over_seeds([runs[0].curve[-1][0] if turns is None else turns for turns in crossings]),
            reached_90=sum(turns is not None for turns in crossings),
            early_success=None if early is None else over_seeds([run.success_at(early) for run in runs]),
            rate=runs[0].rate,
            batch=runs[0].batch,
            curve=curves[name],
        )
    return Comparison(seeds=len(results["rules"]), early_budget=early, algorithms=rows)


def crossing(curve: Curve, level: float) -> float | None:
    """Where a curve first reaches a level, between its points."""
    for (x0, y0), (x1, y1) in zip([curve[0], *curve], curve, strict=False):
        if y1 >= level:
            return x1 if y0 >= level else x0 + (x1 - x0) * (level - y0) / (y1 - y0)
    return None


def over_seeds(values: Sequence[float]) -> Interval:
    mean, margin = np.mean(values), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return Interval(value=mean, low=mean - margin, high=mean + margin)


def _mean_curve(runs: Sequence[Result]) -> Curve:
    return [(turns, np.mean([run.success_at(turns) for run in runs]).item()) for turns, _ in runs[0].curve]


def _cell(interval: Interval | None, scale: float, digits: int) -> str:
    if interval is None:
        return ""
    return f"{scale * interval.value:.{digits}f} ± {scale * (interval.high - interval.value):.{digits}f}"
