"""Served traffic for those who do not serve it: the journal as tables, and erasure from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from dialoop.core.records import Corpus
from dialoop.core.settings.project import Project
from dialoop.stores.journal.connections import connect_redis, embedded_folder
from dialoop.stores.journal.entries import Journal, Stored
from dialoop.stores.journal.on_redis import RedisJournal
from dialoop.stores.journal.on_sqlite import SqliteJournal

_TIME, _ACTS = pl.Datetime("us", "UTC"), pl.List(pl.List(pl.String))
_OPENING = {"started_at": pl.Int64, "preview": pl.Boolean} | dict.fromkeys(
    ("user_id", "context", "arm", "model_version", "experiment", "shadow_version"), pl.String
)
_TURN: dict[str, Any] = (
    {"number": pl.Int32, "at": pl.Int64, "user_acts": _ACTS, "acts": _ACTS, "propensity": pl.Float64}
    | dict.fromkeys(("user_text", "text", "action", "skill", "author", "shadow_action"), pl.String)
    | dict.fromkeys(("done", "handoff"), pl.Boolean)
)
_STORED = {
    "conversation_id": pl.String,
    "opening": pl.Binary,
    "outcome": pl.Float64,
    "outcome_at": pl.Int64,
}


@dataclass(frozen=True)
class Traffic:
    """conversations: conversation_id, outcome, outcome_at and the fields of an Opening.

    exchanges: conversation_id and the fields of a Turn, in order; a row is a message with its reply.
    """

    conversations: pl.DataFrame
    exchanges: pl.DataFrame

    def corpus(self) -> Corpus:
        """A message with neither text nor acts only asked the bot to speak, so it makes no turn."""
        shared = pl.col("conversation_id", "number"), pl.col("at").alias("sent_at")
        users = self.exchanges.select(*shared, speaker=pl.lit("user"), text="user_text", acts="user_acts")
        agents = self.exchanges.select(*shared, "text", "acts", "action", "propensity", speaker=pl.lit("agent"))
        users = users.filter((pl.col("text") != "") | (pl.col("acts").list.len() > 0))
        turns = (
            pl.concat([users, agents], how="diagonal")
            .sort("conversation_id", "number", pl.col("speaker") == "agent")
            .with_columns(
                turn=pl.int_range(pl.len()).over("conversation_id"),
                acts=pl.when(pl.col("acts").list.len() > 0).then("acts"),
            )
        )
        return Corpus.of(self.conversations.with_columns(source=pl.lit("served")), turns)


def open_journal(project: Project, timeout: float = 30) -> Journal:
    if address := project.settings.stores.redis:
        return RedisJournal(connect_redis(address, timeout), project.settings.name)
    return SqliteJournal(embedded_folder(project))


def read_traffic(project: Project, *, since: datetime | None = None, previews: bool = False) -> Traffic:
    """The conversations that started at or after `since`. Previews are trials, not traffic, and are left out."""
    start = round(since.timestamp() * 1e6) if since else 0
    pages = [_tabulate([]), *map(_tabulate, open_journal(project).scan(start) if _exists(project) else ())]
    conversations = pl.concat(page.conversations for page in pages).filter(~pl.col("preview") | previews)
    exchanges = pl.concat(page.exchanges for page in pages)
    return Traffic(conversations, exchanges.join(conversations, "conversation_id", "semi", maintain_order="left"))


def remove_traffic(project: Project, conversation_ids: Sequence[str]) -> None:
    """Erase conversations from Feast's online store and from the journal."""
    if not _exists(project):
        return
    from dialoop.stores.features.online import OnlineStates  # Feast takes seconds to import

    journal, ids = open_journal(project), list(conversation_ids)
    keys = []
    for start in range(0, len(ids), 500):
        some = ids[start : start + 500]
        for each, head in zip(some, journal.heads([(each, 2**31) for each in some]), strict=True):
            # One more than there are, in case the conversation is going on.
            keys += [(each, number) for number in range(head.turn.number + 2 if head else 0)]
    # Feast goes first, because only the journal knows which rows it has.
    OnlineStates(project).remove(keys)
    journal.remove(ids)


def _exists(project: Project) -> bool:
    """Reading creates nothing, so it works on a read-only project that has never been served."""
    return bool(project.settings.stores.redis) or embedded_folder(project).exists()


def _tabulate(page: Sequence[Stored]) -> Traffic:
    rows = [(each.conversation_id, each.opening, each.outcome, each.outcome_at) for each in page]
    turns = [(each.conversation_id, turn) for each in page for turn in each.turns]
    conversations = pl.DataFrame(rows, _STORED, orient="row")
    exchanges = pl.DataFrame(turns, {"conversation_id": pl.String, "turn": pl.Binary}, orient="row")
    return Traffic(
        conversations.with_columns(pl.col("opening").cast(pl.String).str.json_decode(pl.Struct(_OPENING)))
        .unnest("opening")
        .with_columns(pl.col("started_at", "outcome_at").cast(_TIME)),
        exchanges.with_columns(pl.col("turn").cast(pl.String).str.json_decode(pl.Struct(_TURN)))
        .unnest("turn")
        .with_columns(pl.col("at").cast(_TIME)),
    )
