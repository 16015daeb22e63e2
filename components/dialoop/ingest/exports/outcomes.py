"""Give each conversation its outcome, as it was known when the data ends."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.settings.logs import MappingSettings
from dialoop.ingest.exports.cells import TIME
from dialoop.ingest.exports.headers import ORDINARY, find
from dialoop.ingest.exports.messages import Drops, missing, outcome_rows, tidy_rows
from dialoop.ingest.exports.tables import Table

_ID = "conversation_id"
_OUTCOME = pl.col("outcome")
SCHEMA = pl.Schema({_ID: pl.String(), "outcome": pl.Float64(), "outcome_at": TIME})


def id_column(table: Table, mapping: MappingSettings) -> str | None:
    named = (
        [mapping.outcome_id] if mapping.outcome_id else [mapping.conversation or _ID, *ORDINARY["conversation"], "id"]
    )
    return find(table.columns, named)


def read_outcome_file(tables: Sequence[Table], mapping: MappingSettings, drops: Drops) -> list[pl.DataFrame]:
    """A workbook or a folder may hold other tables beside the outcomes."""
    found = []
    for table in tables:
        if column := id_column(table, mapping):
            table = tidy_rows(table, drops)
            if (rows := outcome_rows(table, table.rows[column], mapping)) is not None:
                found.append(rows)
    if not found:
        if not tables:
            raise InputError(f"{mapping.outcome_file} (mapping.outcome_file) holds no table.")
        raise missing(tables[0], "outcome" if id_column(tables[0], mapping) else "outcome_id", mapping)
    return found


def per_conversation(rows: pl.DataFrame, ids: pl.Series, drops: Drops) -> pl.DataFrame:
    """An outcome may stand on every row of its conversation, or on one row with zeros or nothing on the others."""
    matched = rows.filter(pl.col(_ID).is_in(ids.implode()))
    if len(rows) and matched.is_empty():
        raise InputError(
            f"No outcome belongs to a conversation: their ids look like '{rows[_ID][0]}', and the conversations' like "
            f"'{ids[0]}'. Check mapping.outcome_id."
        )
    drops["Outcomes of conversations that have no message"] += len(rows) - len(matched)
    gained = _OUTCOME.is_not_nan() & (_OUTCOME != 0)
    outcomes = matched.group_by(_ID).agg(
        outcome=pl.coalesce(_OUTCOME.filter(gained).first(), _OUTCOME.max()),
        outcome_at=pl.col("outcome_at").min(),
        values=_OUTCOME.filter(gained).unique().sort(),
    )
    if len(conflicts := outcomes.filter(pl.col("values").list.len() > 1).sort(_ID)):
        raise InputError(
            f"Conversation '{conflicts[_ID][0]}' has different outcomes, {conflicts['values'][0].head(3).to_list()}, "
            f"as do {len(conflicts) - 1:,} others. Keep one, or choose the rows that count with mapping.outcome_rows."
        )
    return outcomes.drop("values")


def missing_means(outcomes: pl.Series) -> str:
    """Where only successes are recorded, the rest are failures. To leave them out would make every rate 100%."""
    known = outcomes.drop_nulls().drop_nans()
    return "no" if len(known) and (known != 0).all() else "unknown"


def settle(
    conversations: pl.DataFrame, mapping: MappingSettings, window_end: datetime | None, notes: list[str]
) -> pl.DataFrame:
    """`conversations` have `started_at`, `ended_at` and their outcomes as the export gives them."""
    if not (mapping.outcome or mapping.outcome_time):
        return conversations
    meaning = mapping.missing_outcome or missing_means(conversations["outcome"])
    if absent := conversations["outcome"].null_count():
        notes.append(f"{absent:,} conversations have no outcome, which is taken to mean '{meaning}'.")
    outcome = (_OUTCOME.fill_null(0.0) if meaning == "no" else _OUTCOME).fill_nan(None)
    end = pl.max_horizontal(pl.col("ended_at").max(), pl.col("outcome_at").max())
    if mapping.outcome_window_days and conversations["started_at"].is_null().all():
        raise InputError("mapping.outcome_window_days needs the messages' times. Name their column in mapping.time.")
    late = cut = pl.lit(False)
    if window_end:
        end = pl.min_horizontal(end, pl.lit(window_end, TIME))
        late, cut = ((pl.col(column) >= window_end).fill_null(False) for column in ("outcome_at", "ended_at"))
    young = (pl.col("started_at") > end - timedelta(days=mapping.outcome_window_days)).fill_null(False) | cut
    if count := conversations.select(young.sum()).item():
        notes.append(f"{count:,} conversations are too young for their outcome to be known, and are set aside.")
    return conversations.with_columns(
        outcome=pl.when(young).then(None).when(late).then(0.0).otherwise(outcome),
        outcome_at=pl.when(~young & ~late & (outcome != 0)).then("outcome_at"),
    )
