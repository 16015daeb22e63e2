"""The verdict on a live test, from its outcome table."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
import polars as pl

from dialoop.core.findings import Findings, Table
from dialoop.core.settings.experiment import ExperimentSettings
from dialoop.core.verdict import Interval, Measure, Verdict
from dialoop.evaluation.outcomes import MOST_TURNS
from dialoop.evaluation.sequences import Band, Counts, difference_sequence, mean_sequence, split_is_broken

ARMS = ("champion", "challenger")
_LOOKS = 200  # points on the plot


@dataclass(frozen=True)
class Arm:
    """Everyone assigned, settled or not."""

    users: int
    settled: int
    successes: int


@dataclass(frozen=True)
class LiveReading:
    verdict: Verdict
    arms: dict[str, Arm]
    split_broken: bool
    times: list[datetime]  # when the last user of each look was assigned
    history: list[Interval]  # the difference at each look
    findings: Findings


@dataclass(frozen=True)
class _Comparison:
    champion: Interval
    challenger: Interval
    differences: list[Interval]


def read_live_test(table: pl.DataFrame, share: float, settings: ExperimentSettings) -> LiveReading:
    """`table` holds one experiment's rows of the outcome table."""
    arms = {}
    for name in ARMS:
        own = table.filter(pl.col("arm") == name)
        arms[name] = Arm(len(own), int(own["settled"].sum()), int(own["success"].sum()))
    fault = _split_fault(table, arms, share)
    rows = table.filter("settled")
    looks = np.linspace(0, len(rows), min(_LOOKS, len(rows)) + 1)[1:].round().astype(np.int64)
    outcome = _compare(rows, "return", settings.outcome_range, share, looks, settings.alpha)

    measures, breaches, doubts = [], list[str](), list[str]()
    for name, column, most, margin in (
        ("replies per user", "turns", MOST_TURNS, settings.max_extra_turns),
        ("hand-off rate", "handoff", 1, settings.max_extra_handoffs),
    ):
        guarded = _compare(rows, column, (0, most), share, looks[-1:], settings.alpha)
        extra = guarded.differences[-1]
        holds = extra.value <= margin
        measures.append(Measure(name=name, baseline=guarded.champion, candidate=guarded.challenger, passed=holds))
        if not holds:
            (breaches if extra.low > margin else doubts).append(f"{name} is up {extra.value:.3g}, past {margin:g}")

    metric = "success rate" if settings.outcome_range == (0, 1) else "mean outcome"
    ruling, reason = _rule(outcome.differences[-1], metric, breaches, doubts, fault)
    verdict = Verdict(
        verdict=ruling,
        reason=f"{reason} {len(rows):,} of {len(table):,} users are settled.",
        method=(
            f"live A/B test by user, with {1 - settings.alpha:.0%} confidence sequences and an outcome window of "
            f"{settings.outcome_window_hours:g} hours"
        ),
        metric=metric,
        baseline=outcome.champion,
        candidate=outcome.challenger,
        difference=outcome.differences[-1],
        measures=tuple(measures) if len(rows) else (),
    )
    times = rows["assigned_at"].gather(looks - 1).to_list()
    return LiveReading(verdict, arms, bool(fault), times, outcome.differences, _findings(table, arms, fault, settings))


def _compare(
    rows: pl.DataFrame, column: str, bounds: tuple[float, float], share: float, looks: Counts, alpha: float
) -> _Comparison:
    least, width = bounds[0], bounds[1] - bounds[0]
    values, treated = (rows[column].cast(pl.Float64).to_numpy() - least) / width, (rows["arm"] == ARMS[1]).to_numpy()

    def intervals(band: Band, offset: float) -> list[Interval]:
        scaled = (np.column_stack(band) * width + offset).round(9).tolist()
        return [Interval(value=value, low=low, high=high) for value, low, high in scaled]

    champion, challenger = (
        intervals(mean_sequence(own, np.array([len(own)]), alpha), least)[0]
        if len(own)
        else Interval(value=least, low=least, high=bounds[1])
        for own in (values[~treated], values[treated])
    )
    if not len(rows):
        return _Comparison(champion, challenger, [Interval(value=0, low=-width, high=width)])
    return _Comparison(champion, challenger, intervals(difference_sequence(values, treated, share, looks, alpha), 0))


def _split_fault(table: pl.DataFrame, arms: dict[str, Arm], share: float) -> str | None:
    if split_is_broken(arms["challenger"].users, len(table), share):
        return f"the challenger has {arms['challenger'].users / len(table):.1%} of the users instead of {share:.1%}"
    if crossed := table["crossed"].sum():
        return f"{crossed:,} users were served by both arms"
    return None


def _rule(
    gain: Interval, metric: str, breaches: list[str], doubts: list[str], fault: str | None
) -> tuple[Literal["better", "worse", "inconclusive"], str]:
    """Harm counts even on a broken split, since withdrawing is the safe side."""
    change = f"{metric} differs from the champion's by {gain.value:+.3g} ({gain.low:+.3g} to {gain.high:+.3g})"
    if gain.high < 0:
        return "worse", f"The challenger is harmful: its {change}."
    if breaches:
        return "worse", f"The challenger breaks a guardrail: {'; '.join(breaches)}."
    if fault:
        return "inconclusive", f"The split is broken, so no winner can be named: {fault}."
    if gain.low <= 0:
        return "inconclusive", f"Too early to tell: the challenger's {change}."
    if doubts:
        return "inconclusive", f"The challenger's {change}, but {'; '.join(doubts)}."
    return "better", f"The challenger wins: its {change}, and the guardrails hold."


def _findings(table: pl.DataFrame, arms: dict[str, Arm], fault: str | None, settings: ExperimentSettings) -> Findings:
    notes = [
        f"The sample-ratio check {f'FAILS: {fault}. Look for requests that one arm loses' if fault else 'passes'}."
    ]
    if len(table) and table["outcome_at"].is_null().all():
        notes.append("No outcome has arrived within the window. Send them with PUT /v1/conversations/{id}/outcome.")
    if clipped := table["clipped"].sum():
        notes.append(f"{clipped:,} outcomes were clipped to experiment.outcome_range, {list(settings.outcome_range)}.")
    counts = Table(
        title="Everyone assigned",
        columns=["arm", "users", "settled", "successes so far"],
        rows=[[name, arm.users, arm.settled, arm.successes] for name, arm in arms.items()],
    )
    return Findings(notes=notes, tables=[counts])
