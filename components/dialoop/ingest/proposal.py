"""Propose a mapping for an export from ordinary header and role names, and say what cannot be told."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.settings.logs import MappingSettings
from dialoop.ingest.exports.cells import read_outcomes, read_times
from dialoop.ingest.exports.headers import ORDINARY, REQUIRED, find, plain
from dialoop.ingest.exports.messages import outcome_rows, tidy_rows
from dialoop.ingest.exports.outcomes import id_column, missing_means
from dialoop.ingest.exports.roles import KEYS, cast_roles, spelling
from dialoop.ingest.exports.tables import Table, read_tables
from dialoop.ingest.exports.transcripts import POSITION

_MOST_LISTED = 12
_MOST_SEGMENTS = 30


@dataclass(frozen=True)
class Proposal:
    paths: list[str]  # for data.paths
    mapping: dict[str, Any]
    notes: list[str]


def propose(paths: Sequence[str]) -> Proposal:
    """The columns are taken from the table that is most like a chat export."""
    tables = [tidy_rows(table, Counter()) for table in read_tables(paths)[0]]
    if not (tables := [table for table in tables if len(table.rows)]):
        raise InputError(f"{', '.join(paths)} holds no rows of a format that dialoop reads.")
    chats = max(tables, key=lambda table: (_likeness(table), len(table.rows)))
    mapping, notes = _columns(chats), list[str]()
    for key in REQUIRED:
        if key not in mapping and not (key == "conversation" and "reply_to" in mapping):
            notes.append(f"Cannot tell the {key} column. Set mapping.{key} to one of: {', '.join(chats.columns[:40])}.")
    if "speaker" in mapping:
        mapping |= _roles(tables, mapping["speaker"], notes)
    if "time" in mapping and "date" not in mapping:
        try:
            read_times(chats, mapping["time"], MappingSettings())
        except InputError as error:
            notes.append(str(error))
    elif not {"time", "order"} & mapping.keys() and POSITION not in chats.columns:
        notes.append("No column gives the messages' time or number, so the rows are taken to be in order.")
    mapping |= _outcome(chats, tables, mapping, notes)
    apart = mapping.get("outcome_file") if mapping.get("outcome_file") != chats.file else None
    return Proposal([path for path in paths if path != apart], mapping, notes)


def _likeness(table: Table) -> int:
    return sum(bool(find(table.columns, ORDINARY[key])) for key in (*REQUIRED, "text"))


def _columns(table: Table) -> dict[str, Any]:
    rows = table.rows
    columns = [column for column in table.columns if rows[column].is_not_null().any()]
    found = {key: find(columns, names) for key, names in ORDINARY.items() if not key.startswith("outcome")}
    if plain_id := find([column for column in columns if "." not in column], ["id"]):
        key = "message" if found["conversation"] or found["reply_to"] else "conversation"
        if POSITION not in columns and (key == "message" or rows[plain_id].is_duplicated().any()):
            found[key] = found[key] or plain_id
    if not found["conversation"] and not found["reply_to"]:  # a chat for each customer
        found["conversation"] = found["user"]
    if found["conversation"] or not found["message"]:
        found["reply_to"] = None
    # Of several columns that may say who spoke, one with known roles beats one with people's names.
    speakers = [column for name in (*ORDINARY["speaker"], "type", "source") if (column := find(columns, [name]))]
    found["speaker"] = next((column for column in speakers if _has_both_sides(table, column)), found["speaker"])
    date = find(columns, ["date", "day", "datum", "fecha", "日期"])
    if (time := found["time"]) and date and rows[time].str.contains(r"^(1899-12-3\d )?\d\d?:\d\d[\d:. APMapm]*$").all():
        found["date"] = date
    if (order := found["order"]) and rows[order].drop_nulls().cast(pl.Float64, strict=False).has_nulls():
        found["order"] = None
    if (segment := found["segment"]) and not 1 < rows[segment].n_unique() <= _MOST_SEGMENTS:
        found["segment"] = None
    return {key: column for key, column in found.items() if column}


def _has_both_sides(table: Table, column: str) -> bool:
    roles = cast_roles(table.rows[column].drop_nulls().unique(), column, MappingSettings())
    return {"user", "agent"} <= set(roles.values())


def _roles(tables: Sequence[Table], column: str, notes: list[str]) -> dict[str, list[str]]:
    columns = [table.rows[found] for table in tables if (found := find(table.columns, [column]))]
    speakers = {spelling(speaker): speaker for speaker in pl.concat(columns).drop_nulls().unique().sort()}
    roles = cast_roles(speakers.values(), column, MappingSettings())
    listed = {key: [name for name, found in roles.items() if found == role] for role, key in KEYS.items()}
    if unknown := [name for name, role in roles.items() if role is None]:
        shown = ", ".join(repr(name[:40]) for name in unknown[:_MOST_LISTED])
        if bool(listed["customers"]) != bool(listed["agents"]):
            key = "agents" if listed["customers"] else "customers"
            listed[key] = ["*"]
            notes.append(f"All other speakers, such as {shown}, are taken to be {key}. Check mapping.{key}.")
        else:
            notes.append(f"Cannot tell who {shown} are. List each under mapping.customers, agents, humans or ignored.")
    if listed["humans"]:
        notes.append(
            f"{', '.join(listed['humans'])}: taken to be people who take over from the bot, whose part is learned."
        )
    return {key: names for key, names in listed.items() if names}


def _outcome(chats: Table, tables: Sequence[Table], columns: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    others = [table for table in tables if _likeness(table) < 3 and table is not chats]
    for table in (*others, chats):
        key = columns.get("conversation") if table is chats else id_column(table, MappingSettings(**columns))
        outcome, time = _outcome_column(table, key, table is not chats), find(table.columns, ORDINARY["outcome_time"])
        if (key or table is chats) and (outcome or time):
            break
    else:
        notes.append(
            "Cannot tell the outcome. Skills need none; for a verdict, set mapping.outcome (and outcome_file)."
        )
        return {}
    found = {"outcome": outcome, "outcome_time": time}
    if table is not chats:
        found |= {"outcome_file": table.file, "outcome_id": key}
    mapping: dict[str, Any] = {name: value for name, value in found.items() if value}
    try:
        ids = table.rows[key or table.columns[0]]
        given = outcome_rows(table, ids, MappingSettings(**mapping))
        assert given is not None
        mapping["missing_outcome"] = missing_means(given["outcome"])
        notes.append(
            f"A missing outcome is taken to mean '{mapping['missing_outcome']}'. Check mapping.missing_outcome."
        )
        mapping |= _window(chats, columns, given, notes)
    except InputError as error:
        notes.append(str(error))
    return mapping


def _outcome_column(table: Table, key: str | None, alone: bool) -> str | None:
    """An ordinary name whose values can be read, or else the only other column of a file of outcomes."""
    named = [column for name in ORDINARY["outcome"] if (column := find(table.columns, [name]))]
    times = ORDINARY["outcome_time"] + ORDINARY["time"]
    rest = [column for column in table.columns if column != key and plain(column) not in times]
    for column in (*named, *(rest if alone and len(rest) == 1 else ())):
        try:
            if read_outcomes(table, column, MappingSettings()).is_not_null().any():
                return column
        except InputError:
            continue
    return next((column for column in named if plain(column) not in ("label", "result", "lead")), None)


def _window(chats: Table, columns: dict[str, Any], given: pl.DataFrame, notes: list[str]) -> dict[str, int]:
    if not {"time", "conversation"} <= columns.keys() or "date" in columns:
        return {}
    if given["outcome_at"].is_null().all():
        notes.append("Cannot tell how long an outcome takes. If it can take days, set mapping.outcome_window_days.")
        return {}
    sent = read_times(chats, columns["time"], MappingSettings())
    starts = pl.DataFrame({"conversation_id": chats.rows[columns["conversation"]], "sent": sent})
    waits = starts.group_by("conversation_id").min().join(given, on="conversation_id")
    days = waits.select((pl.col("outcome_at") - pl.col("sent")).dt.total_seconds().quantile(0.95) / 86_400).item() or 0
    if days < 1:
        return {}
    notes.append(f"95% of outcomes came within {math.ceil(days)} days, so younger conversations will be set aside.")
    return {"outcome_window_days": math.ceil(days)}
