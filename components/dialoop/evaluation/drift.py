"""Whether users, or the bot's use of its skills, have changed.

What users say depends on what the bot asks. So served traffic is compared with the logs by its opening messages
alone, and whole conversations are compared only between the earlier and the later traffic of one model version.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from dialoop.core.findings import Findings, Table
from dialoop.core.records import Corpus

_SAMPLE, _FEWEST = 2000, 50  # conversations on each side
_TERMS = 300  # rarer ones count as one
_SHUFFLES = 499
_SIGNIFICANT, _LARGE = 0.01, 0.1  # the chance level, and the distance beyond what chance alone gives

_WORDS = pl.col("text").str.to_lowercase().str.extract_all(r"\p{Han}|[\w&&\P{Han}]+")
_OCTAVE = pl.lit(2).pow(_WORDS.list.len().clip(1).log(2).floor()).cast(pl.Int64)
_INPUTS = {
    "words": _WORDS,
    "acts": pl.col("acts").list.eval(pl.element().list.head(3).list.join(" ").str.strip_chars()),
    "lengths": pl.concat_list(
        pl.when(pl.col("text") != "").then(pl.format("{} to {} words", _OCTAVE, 2 * _OCTAVE - 1))
    ),
}


class Shift(NamedTuple):
    distance: float  # total variation: 0 for equal distributions, 1 for disjoint ones
    drifted: bool
    changes: str


def drift_findings(served: Corpus, skills: pl.DataFrame, corpus: Corpus | None) -> Findings:
    """`skills` has a `conversation_id` and a `skill` for each reply; `corpus` is what the last run learned from."""
    rows: list[list[str | int | float | None]] = []
    for signal, sides, before, after in _comparisons(served, skills, corpus):
        if shift := measure_shift(before, after):
            rows.append([signal, sides, shift.distance, "DRIFT" if shift.drifted else "steady", shift.changes])
    if not rows:
        return Findings(notes=[f"Drift is measured once there are {_FEWEST} conversations on each side to compare."])
    drifted = dict.fromkeys(str(signal) for signal, _, _, state, _ in rows if state == "DRIFT")
    note = f"Drift in {', '.join(drifted)}." if drifted else "No drift in inputs or in skill use."
    columns = ["signal", "compared", "distance", "state", "largest changes"]
    return Findings(
        notes=[note], tables=[Table(title="Total variation distance, from 0 to 1", columns=columns, rows=rows)]
    )


def measure_shift(before: pl.DataFrame, after: pl.DataFrame) -> Shift | None:
    """Each side has a `conversation_id` and a `term` a row. Shuffling conversations gives the chance level."""
    both = pl.concat([before.with_columns(later=False), after.with_columns(later=True)]).drop_nulls()
    later = both.select("later", "conversation_id").unique().sort("later", "conversation_id").with_row_index("row")
    sides = later["later"].to_numpy()
    if min(sides.sum(), (~sides).sum()) < _FEWEST:
        return None
    terms = both.group_by("term").len().sort("len", "term", descending=True).head(_TERMS).with_row_index("column")
    cells = both.join(later, on=["later", "conversation_id"]).join(terms, on="term", how="left")
    counts = np.zeros((len(sides), len(terms) + 1), np.float32)
    np.add.at(counts, (cells["row"].to_numpy(), cells["column"].fill_null(len(terms)).to_numpy()), 1)
    splits = np.vstack([sides, np.random.default_rng(0).permuted(np.tile(sides, (_SHUFFLES, 1)), axis=1)])
    second = splits.astype(np.float32) @ counts
    old, new = (side / side.sum(1, keepdims=True) for side in (counts.sum(0) - second, second))
    distances = np.abs(new - old).sum(1) / 2
    drifted = (distances >= distances[0]).mean() <= _SIGNIFICANT and distances[0] - distances[1:].mean() >= _LARGE
    names, largest = [*terms["term"], "rare terms"], np.argsort(-np.abs(new[0] - old[0]), kind="stable")[:3]
    changes = "; ".join(
        f"{names[at]}: {old[0, at]:.1%} to {new[0, at]:.1%}" for at in largest if old[0, at] != new[0, at]
    )
    return Shift(round(float(distances[0]), 3), bool(drifted), changes)


def _comparisons(
    served: Corpus, skills: pl.DataFrame, corpus: Corpus | None
) -> Iterator[tuple[str, str, pl.DataFrame, pl.DataFrame]]:
    in_order = served.conversations.sort("started_at", "conversation_id")
    recent = in_order.tail(_SAMPLE)
    if corpus:
        logs = corpus.conversations.filter(pl.col("source").ne_missing("served"))
        logs = logs.sample(min(_SAMPLE, len(logs)), seed=0)
        openings = [
            _said(side, chosen).unique("conversation_id", keep="first")
            for side, chosen in ((corpus, logs), (served, recent))
        ]
        for name, terms in _INPUTS.items():
            yield f"opening {name}", "logs, then recent traffic", _terms(openings[0], terms), _terms(openings[1], terms)
    for version in recent["model_version"].drop_nulls().unique().sort():
        own = in_order.filter(pl.col("model_version") == version)
        size, sides = min(_SAMPLE, len(own) // 2), f"version {version}, first then latest traffic"
        first, last = own.head(size), own.tail(size)
        for name, terms in _INPUTS.items():
            yield f"message {name}", sides, _terms(_said(served, first), terms), _terms(_said(served, last), terms)
        used = skills.filter(pl.col("skill") != "").select("conversation_id", term="skill")
        yield (
            "skill use",
            sides,
            used.join(first, "conversation_id", "semi"),
            used.join(last, "conversation_id", "semi"),
        )


def _said(corpus: Corpus, conversations: pl.DataFrame) -> pl.DataFrame:
    return corpus.turns.filter(pl.col("speaker") == "user").join(
        conversations, on="conversation_id", how="semi", maintain_order="left"
    )


def _terms(turns: pl.DataFrame, terms: pl.Expr) -> pl.DataFrame:
    return turns.select("conversation_id", term=terms).explode("term")
