"""From exports to one redacted corpus, with every row that was left out counted."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.findings import Findings
from dialoop.core.findings import Table as Figures
from dialoop.core.records import Corpus, assign_splits
from dialoop.core.settings.logs import MappingSettings
from dialoop.core.settings.project import Project
from dialoop.ingest.exports import outcomes
from dialoop.ingest.exports.headers import ORDINARY, REQUIRED
from dialoop.ingest.exports.messages import Drops, locate, missing, read_messages, tidy_rows
from dialoop.ingest.exports.ordering import arrange, drop_repeats, join_runs
from dialoop.ingest.exports.tables import Table, read_tables
from dialoop.text.redaction import PLACEHOLDERS, redact_many

HELD_OUT = (0.1, 0.25)  # validation and test; the verdict rests on the test split alone, so it is large
_ID = "conversation_id"


@dataclass(frozen=True)
class Intake:
    corpus: Corpus
    findings: Findings


def read_exports(
    project: Project,
    *,
    served: Corpus | None = None,
    erased: Callable[[pl.DataFrame], pl.Series] | None = None,
    window_end: datetime | None = None,
) -> Intake:
    """`erased` marks the conversations of people who were forgotten. Nothing from `window_end` on is seen."""
    mapping, notes = project.settings.mapping, list[str]()
    drops: Drops = Counter()
    messages, given = _read(project, drops, notes)
    messages = arrange(drop_repeats(messages, drops), notes)
    conversations = messages.group_by(_ID, maintain_order=True).agg(
        pl.col("user_id").filter(pl.col("speaker") == "user").drop_nulls().first(),
        pl.col("segment").drop_nulls().first(),
        started_at=pl.col("sent_at").min(),
        ended_at=pl.col("sent_at").max(),
        source=pl.lit("export"),
    )
    conversations = conversations.join(outcomes.per_conversation(given, conversations[_ID], drops), _ID, "left")

    def keep(reason: str, condition: pl.Expr | pl.Series) -> None:
        nonlocal messages
        before, messages = len(messages), messages.filter(condition)
        drops[reason] += before - len(messages)

    if erased:
        keep(
            "Rows of people who were forgotten",
            ~pl.col(_ID).is_in(conversations.filter(erased(conversations))[_ID].implode()),
        )
    if window_end:
        sent = pl.col("sent_at").forward_fill().backward_fill().over(_ID)
        keep("Rows after the run's window", (sent < window_end).fill_null(True))
    conversations = conversations.filter(pl.col(_ID).is_in(messages[_ID].implode()))
    conversations = outcomes.settle(conversations, mapping, window_end, notes)
    if served:
        keep(
            "Rows of conversations that dialoop served itself", ~pl.col(_ID).is_in(served.conversations[_ID].implode())
        )
    turns = _redact(join_runs(messages))
    if joined := len(messages) - len(turns):
        notes.append(f"{joined:,} messages were joined to the one before, which came from the same speaker.")
    corpus = Corpus.of(conversations, turns)
    if served and len(served.conversations):
        corpus = _merge(corpus, served)
        notes.append(f"{len(served.conversations):,} conversations come from dialoop's own traffic.")
    keys = corpus.conversations.select(pl.coalesce("user_id", _ID)).to_series()
    splits = pl.Series("split", assign_splits(keys, HELD_OUT), pl.String)
    corpus = Corpus(corpus.conversations.with_columns(splits).rechunk(), corpus.turns.rechunk())
    return Intake(corpus, _findings(len(messages), turns, drops, notes))


def _read(project: Project, drops: Drops, notes: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    mapping, paths = project.settings.mapping, project.settings.data.paths
    if not paths:
        raise InputError(
            "data.paths in dialoop.yaml is empty. List the files, folders or s3:// prefixes of your chats."
        )
    names = [name for key in (*ORDINARY, "date", "outcome_id") if (name := getattr(mapping, key))]
    tables, skipped = read_tables(map(project.locate, paths), names)
    second = read_tables([project.locate(mapping.outcome_file)], names)[0] if mapping.outcome_file else []
    second = [table for table in second if not locate(table, "text", mapping)] or second
    apart = {table.name for table in second if not locate(table, "text", mapping)}
    chats = _chats([table for table in tables if table.name not in apart], mapping, skipped)
    if not chats:
        raise InputError(f"{', '.join(paths)} holds no table of messages.")
    if skipped:
        listed = ", ".join(name.rpartition("/")[2] for name in skipped[:10])
        notes.append(f"{len(skipped):,} files or sheets hold no messages and were not read: {listed}.")
    for key in ("time", "date", "order", "message", "reply_to", "user", "segment", "outcome_time"):
        sought = second if key == "outcome_time" and second else chats
        if getattr(mapping, key) and not any(locate(table, key, mapping) for table in sought):
            raise missing(sought[0], key, mapping)
    read = [read_messages(tidy_rows(table, drops), mapping, drops) for table in chats]
    messages = pl.concat([rows for rows, _ in read])
    if messages.is_empty():
        raise InputError(f"{chats[0].name} holds no message from a customer or an agent.")
    given = outcomes.read_outcome_file(second, mapping, drops) if mapping.outcome_file else [rows for _, rows in read]
    return messages, pl.concat([pl.DataFrame(schema=outcomes.SCHEMA), *(rows for rows in given if rows is not None)])


def _chats(tables: Sequence[Table], mapping: MappingSettings, skipped: list[str]) -> list[Table]:
    """Beside tables of messages, one that has at most one of their three columns is something else."""
    like = [sum(bool(locate(table, key, mapping)) for key in REQUIRED) > 1 for table in tables]
    if not any(like):
        return list(tables)
    skipped += [table.name for table, chat in zip(tables, like, strict=True) if not chat]
    return [table for table, chat in zip(tables, like, strict=True) if chat]


def _redact(turns: pl.DataFrame) -> pl.DataFrame:
    """A customer's turn is read exactly as the server reads it. A name that she gave is also taken out of replies."""
    previous = turns.select(pl.when(pl.col(_ID) == pl.col(_ID).shift()).then(pl.col("text").shift()).fill_null(""))
    asked = previous.to_series().zip_with(turns["speaker"] == "user", pl.repeat("", len(turns), eager=True))
    texts, current, names = [], None, list[str]()
    for conversation, speaker, found in zip(
        turns[_ID], turns["speaker"], redact_many(turns["text"], asked), strict=True
    ):
        if conversation != current:
            current, names = conversation, []
        text = found.text
        if speaker == "user":
            names = [*names, *(word.title() for word in found.captured.get("name", "").split() if len(word) > 2)][-8:]
        for name in names if speaker != "user" else ():
            text = re.sub(rf"\b{re.escape(name)}\b", "[NAME]", text) if name in text else text
        texts.append(text)
    return turns.with_columns(text=pl.Series(texts, dtype=pl.String))


def _merge(exported: Corpus, served: Corpus) -> Corpus:
    """Where both have a conversation, the served turns stand, for their propensities, with the export's outcome."""
    known = exported.conversations.select(_ID, "user_id", "outcome", "outcome_at", "segment")
    conversations = served.conversations.update(known, on=_ID)
    others = exported.conversations.join(conversations, on=_ID, how="anti")
    return Corpus.of(pl.concat([others, conversations]), pl.concat([exported.turns, served.turns]))


def _findings(kept: int, turns: pl.DataFrame, drops: Drops, notes: list[str]) -> Findings:
    counts = [(mark, int(turns["text"].str.count_matches(mark, literal=True).sum())) for mark in PLACEHOLDERS]
    rows = [["Messages kept", kept], *([f"Left out: {why.lower()}", count] for why, count in drops.items() if count)]
    return Findings(
        notes=notes,
        tables=[
            Figures(title="Rows of the exports", columns=["Rows", "Count"], rows=rows),
            Figures(title="Details redacted", columns=["Placeholder", "Count"], rows=[list(row) for row in counts]),
        ],
    )
