"""Apply the mapping to a table: its rows as messages, or as outcomes."""

import difflib
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dialoop.core.errors import InputError
from dialoop.core.settings.logs import MappingSettings
from dialoop.ingest.exports.cells import TIME, read_outcomes, read_times
from dialoop.ingest.exports.headers import ORDINARY, REQUIRED, find, plain
from dialoop.ingest.exports.roles import IGNORED, cast_roles
from dialoop.ingest.exports.tables import ROW, Table
from dialoop.ingest.exports.transcripts import POSITION

Drops = Counter[str]  # rows left out, by the reason


def locate(table: Table, key: str, mapping: MappingSettings) -> str | None:
    """The column for a key of the mapping. One that every export needs is also sought under its ordinary names."""
    named = getattr(mapping, key)
    return find(table.columns, [*([named] if named else []), *(ORDINARY[key] if key in REQUIRED else [])])


def missing(table: Table, key: str, mapping: MappingSettings) -> InputError:
    named = getattr(mapping, key)
    close = difflib.get_close_matches(named or "", table.columns, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else f"Its columns are: {', '.join(table.columns[:40]) or 'none'}."
    fault = f"has no column '{named}', which mapping.{key} names" if named else f"needs mapping.{key} in dialoop.yaml"
    return InputError(f"{table.name} {fault}. {hint}")


def tidy_rows(table: Table, drops: Drops) -> Table:
    """Without empty rows, and without the header where files were pasted together."""
    cells = [pl.col(column) for column in table.columns] or [pl.lit(None)]
    filled = table.rows.filter(pl.any_horizontal(cell.is_not_null() for cell in cells))
    titles = pl.sum_horizontal(pl.lit(0), *(pl.col(column) == column for column in table.columns))
    rows = filled.filter(titles < 2)
    drops["Titles and repeated headers"] += table.above + len(filled) - len(rows)
    drops["Empty rows"] += len(table.rows) - len(filled)
    return replace(table, rows=rows)


def read_messages(table: Table, mapping: MappingSettings, drops: Drops) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The messages in the file's order, and what every row says of its conversation's outcome."""
    found = {key: locate(table, key, mapping) for key in (*ORDINARY, "date")}
    threaded = not found["conversation"] and found["message"] and found["reply_to"]
    for key in (*REQUIRED[bool(threaded) :], *(() if mapping.outcome_file or not mapping.outcome else ["outcome"])):
        if not found[key]:
            raise missing(table, key, mapping)
    for column in filter(None, found.values()):
        twins = [other for other in table.columns if other != column and plain(other.split(" (")[0]) == plain(column)]
        if twins and not table.rows[twins[0]].equals(table.rows[column]) and table.unit != "record":
            raise InputError(f"{table.name} has two columns named '{column}'. Rename one of them.")

    def cell(key: str) -> pl.Expr:
        return pl.col(column) if (column := found[key]) else pl.lit(None, pl.String)

    notes = cell("speaker").is_null() & cell("text").is_null()
    if not mapping.outcome_file:
        notes &= cell("conversation").is_null() | (cell("outcome").is_null() & cell("time").is_null())
    drops["Rows that are no message, such as totals"] += table.rows.filter(notes).height
    table = replace(table, rows=table.rows.filter(~notes))
    rows = table.rows.select(
        ROW,
        conversation_id=_threads(table, str(found["message"]), str(found["reply_to"]))
        if threaded
        else cell("conversation"),
        who=cell("speaker"),
        # The mentions that open a public reply address it, and are no contact that somebody gave.
        text=cell("text").str.replace(r"^(?:@\w+\s+)+", "") if threaded else cell("text"),
        message_id=cell("message"),
        order=pl.col(POSITION) if POSITION in table.columns else cell("order"),
        user_id=cell("user"),
        segment=cell("segment"),
        sent_at=_times(table, found["date"], found["time"], mapping),
    )
    rows = rows.with_columns(speaker=_speakers(table, rows, str(found["speaker"]), mapping))
    spoken = pl.col("text").is_not_null() & pl.col("speaker").ne_missing(IGNORED)
    number = pl.col("order").cast(pl.Float64, strict=False)
    for wrong, fault in (
        (pl.col("conversation_id").is_null(), "a message has no conversation id. Fill it in, or remove the row."),
        (pl.col("who").is_null(), "a message has no speaker. Fill it in, or remove the row."),
        (pl.col("order").is_not_null() & number.is_null(), f"'{found['order']}' (mapping.order) is not a number."),
        (
            pl.col("conversation_id").str.contains(r"^\d[.,]\d+E\+\d+$"),
            "a spreadsheet has rounded the conversation id. Export it again with that column as text.",
        ),
    ):
        if len(faulty := rows.filter(spoken & wrong)):
            raise table.fault(faulty, fault)
    aside = (rows["speaker"] == IGNORED).sum()
    drops["System messages, tool calls and other ignored speakers"] += int(aside)
    listed = pl.lit(True if POSITION in table.columns else None, pl.Boolean)
    messages = rows.filter(spoken).with_columns(order=number, listed=listed).drop("who", ROW)
    drops["Rows without text"] += len(rows) - int(aside) - len(messages)
    return messages, None if mapping.outcome_file else outcome_rows(table, rows["conversation_id"], mapping)


def outcome_rows(table: Table, ids: pl.Series, mapping: MappingSettings) -> pl.DataFrame | None:
    """conversation_id, outcome and outcome_at of the rows that give either."""
    outcome, time = locate(table, "outcome", mapping), locate(table, "outcome_time", mapping)
    if not outcome and not time:
        return None
    rows = table.rows.with_columns(ids.alias("#id"))
    for name, wanted in mapping.outcome_rows.items():
        if not (column := find(table.columns, [name])):
            raise InputError(f"{table.name} has no column '{name}', which mapping.outcome_rows names.")
        rows = rows.filter(pl.col(column).str.to_lowercase() == wanted.strip().lower())
    table = replace(table, rows=rows)
    times = read_times(table, time, mapping) if time else pl.repeat(None, len(rows), dtype=TIME, eager=True)
    values = (
        read_outcomes(table, outcome, mapping) if outcome else times.is_not_null().cast(pl.Float64).replace(0, None)
    )
    given = pl.DataFrame({"conversation_id": rows["#id"], "outcome": values, "outcome_at": times})
    return given.filter(pl.col("outcome").is_not_null() | pl.col("outcome_at").is_not_null())


def _times(table: Table, date: str | None, time: str | None, mapping: MappingSettings) -> pl.Series | pl.Expr:
    if date and time:  # a spreadsheet gives a day a time of midnight, and a time of day its first day
        day, clock = pl.col(date).str.strip_suffix(" 00:00:00"), pl.col(time).str.replace(r"^1899-12-3\d ", "")
        table = replace(table, rows=table.rows.with_columns(pl.concat_str(day, clock, separator=" ").alias(time)))
    column = time or date
    return read_times(table, column, mapping) if column else pl.lit(None, TIME)


def _speakers(table: Table, rows: pl.DataFrame, column: str, mapping: MappingSettings) -> pl.Series:
    roles = cast_roles(rows.filter(pl.col("text").is_not_null())["who"].drop_nulls().unique(), column, mapping)
    if unknown := sorted(speaker for speaker, role in roles.items() if role is None):
        raise table.fault(
            rows.filter(pl.col("who").is_in(unknown)),
            f"cannot tell who these speakers in '{column}' are: {', '.join(repr(name[:40]) for name in unknown[:8])}. "
            "List each under mapping.customers, mapping.agents, mapping.humans or mapping.ignored.",
        )
    return rows["who"].replace_strict(roles, default=None, return_dtype=pl.String)


def _threads(table: Table, message: str, reply_to: str) -> pl.Series:
    """Each thread is named after the message that it starts from, whether or not the export has that one."""
    own = table.rows[message]
    if own.has_nulls():
        raise table.fault(table.rows.filter(own.is_null()), f"a message has no id in '{message}'.")
    parent = table.rows[reply_to].str.strip_suffix(".0").fill_null(own)
    ids, ends = np.unique(np.concatenate([own.to_numpy(), parent.to_numpy()]), return_inverse=True)
    links = coo_array((np.ones(len(own)), (ends[: len(own)], ends[len(own) :])), (len(ids), len(ids)))
    thread = connected_components(links, directed=False)[1][ends[: len(own)]]
    replies = pl.DataFrame({"thread": thread, "parent": parent, "inner": (parent != own) & parent.is_in(own.implode())})
    return replies.select(pl.col("parent").sort_by("inner", "parent").first().over("thread")).to_series()
