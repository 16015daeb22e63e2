"""What the report shows beside an off-policy verdict: measures, estimators, segments, and where the policy differs."""

import numpy as np
import polars as pl

from dialoop.core.findings import Findings, Line, Table, Transcript
from dialoop.core.protocols import Floats, Ints
from dialoop.core.verdict import Measure
from dialoop.evaluation.offpolicy.estimates import Assessment, Estimate
from dialoop.evaluation.offpolicy.sample import Contender, Sample

_MEASURES = ("conversion", "average reward", "completion", "turns", "contact requests")
_BY_SEGMENT = 3  # the first of the measures
_SEGMENTS, _DIFFERENCES, _EXAMPLES, _EXAMPLE_TURNS = 20, 12, 4, 4
_NOTES = [
    "Every estimate assumes that the agents chose their replies from what is in the text. If they also acted on "
    "something else that bears on the outcome, such as a caller's history or tone, the estimates can be too high, and "
    "only a live test can show it.",
    "Measures and segments cover the conversations in which the agent made a decision. For a policy they come from the "
    "second customer model, which knows a segment only through its text. Conversion is the mean outcome, reward is "
    "that less the actions' costs, and a conversation is complete unless the customer left unconverted, in silence.",
]


def measures(sample: Sample, new: Assessment, old: Assessment | None) -> tuple[Measure, ...]:
    def arm(assessment: Assessment | None) -> list[Estimate]:
        episodes, values = _quantities(sample, assessment)
        return [Estimate("", float(each.mean()), sample.mean(each, episodes)) for each in values]

    return tuple(
        Measure(name=name, baseline=before.interval(), candidate=after.interval())
        for name, before, after in zip(_MEASURES, arm(old), arm(new), strict=True)
        if name != "conversion"  # the verdict's own interval is the one to go by
    )


def findings(sample: Sample, candidate: Contender, new: Assessment | None, old: Assessment | None) -> Findings:
    names = pl.Series(sample.task.names)
    turns = sample.turns.with_columns(
        agents=names.gather(sample.episodes.action), policy=names.gather(candidate.choices)
    ).with_row_index("at")
    differences = (
        turns.filter(pl.col("agents") != pl.col("policy"))
        .group_by("agents", "policy")
        .agg(pl.len(), pl.col("at", "heard").first())
        .sort("len", "at", descending=[True, False])
        .head(_DIFFERENCES)
    )
    tables = [] if new is None else [_estimators(new, old), *_segments(sample, new, old)]
    tables.append(
        Table(
            title="Where the candidate differs from the agents",
            columns=["the agents", "the candidate", "share of turns", "for example, after"],
            rows=differences.select("agents", "policy", pl.col("len") / len(turns), "heard").rows(),
        )
    )
    notes = list(_NOTES)
    if closing := names.filter(sample.task.closing).to_list():
        notes.append(
            f"These actions only close a conversation, and get no credit for its outcome: {', '.join(closing)}."
        )
    return Findings(notes=notes, tables=tables, dialogues=[_example(turns, at) for at in differences["at"][:_EXAMPLES]])


def _quantities(sample: Sample, assessment: Assessment | None) -> tuple[Ints, list[Floats]]:
    """The measures for each episode, as played by a policy or, without one, as logged."""
    episodes, task = sample.episodes, sample.task
    if assessment:
        played = assessment.played
        which, totals = played.episodes, (played.outcome, played.abandoned, played.cost, played.turns, played.requests)
    else:
        asks = np.array([action.contact_request for action in task.terms.menu.actions])[episodes.action]
        rows = np.stack([episodes.outcome, episodes.abandoned, task.costs[episodes.action], np.ones(len(asks)), asks])
        which, totals = np.arange(len(episodes.first)), tuple(np.add.reduceat(rows, episodes.first, axis=1)[:, None])
    scaled, abandoned, cost, turns, requests = totals
    outcome = episodes.floor + episodes.span * scaled
    return which, [outcome, outcome - cost, 1 - abandoned, turns, requests]


def _estimators(new: Assessment, old: Assessment | None) -> Table:
    rows: list[list[str | int | float | None]] = []
    for who, assessment in (("candidate", new), ("champion", old)):
        if assessment:
            sizes = (assessment.matches, assessment.matches, assessment.effective)
            for estimate, size in zip(assessment.estimates, sizes, strict=True):
                bounds, check = estimate.interval(), f"fails: {estimate.fault}" if estimate.fault else "passes"
                rows.append(
                    [who, estimate.name, bounds.value, bounds.low, bounds.high, assessment.overlap, round(size), check]
                )
    columns = ["policy", "estimator", "value", "low", "high", "overlap", "effective sample size", "reliability check"]
    return Table(title="Off-policy estimates", columns=columns, rows=rows)


def _segments(sample: Sample, new: Assessment, old: Assessment | None) -> list[Table]:
    segment = sample.conversations["segment"].gather(sample.conversation)
    largest = segment.drop_nulls().value_counts().sort("count", "segment", descending=[True, False]).head(_SEGMENTS)
    arms = [_quantities(sample, old), _quantities(sample, new)]
    rows: list[list[str | int | float | None]] = []
    for name, count in [(None, len(segment)), *largest.rows()]:
        inside = np.ones(len(segment), bool) if name is None else segment.eq_missing(name).to_numpy()
        means = [
            float(values[measure][:, inside[which]].mean()) if inside[which].any() else None
            for measure in range(_BY_SEGMENT)
            for which, values in arms
        ]
        rows.append(["all" if name is None else name, count, *means])
    columns = [f"{measure}, {arm}" for measure in _MEASURES[:_BY_SEGMENT] for arm in ("baseline", "candidate")]
    return [Table(title="By segment", columns=["segment", "conversations", *columns], rows=rows)]


def _example(turns: pl.DataFrame, at: int) -> Transcript:
    turn = turns.row(at, named=True)
    lead_up = turns[max(at + 1 - _EXAMPLE_TURNS, 0) : at + 1].filter(
        pl.col("conversation_id") == turn["conversation_id"]
    )
    lines = [
        line
        for heard, text, action in lead_up.select("heard", pl.col("text").fill_null(""), "agents").rows()
        for line in (Line(speaker="user", text=heard or ""), Line(speaker="agent", text=text, action=action))
        if line.text
    ]
    return Transcript(title=f"In place of the last reply, the candidate would choose {turn['policy']}", turns=lines)
