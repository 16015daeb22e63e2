"""Who has been forgotten. Every ingest applies this list, so that no import or backfill brings anyone back."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

import polars as pl
from pydantic import BaseModel

from dialoop.core.records import Corpus


def fingerprint(identifier: str) -> str:
    """Stands for an id wherever the id itself must not be kept."""
    return hashlib.sha256(identifier.encode()).hexdigest()[:32]


class Erasures(BaseModel, frozen=True):
    format: Literal[1] = 1
    users: tuple[str, ...] = ()  # fingerprints, sorted
    conversations: tuple[str, ...] = ()
    before: datetime | None = None  # conversations that began earlier

    @classmethod
    def merge(cls, lists: Iterable[Self]) -> Self:
        parts = list(lists)
        return cls(
            users=tuple(sorted({user for part in parts for user in part.users})),
            conversations=tuple(sorted({one for part in parts for one in part.conversations})),
            before=max((part.before for part in parts if part.before), default=None),
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "erasures.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "erasures.json").write_text(self.model_dump_json(), encoding="utf-8")

    def covers(self, conversations: pl.DataFrame) -> pl.Series:
        """Which rows are erased, by their `user_id`, `conversation_id` and `started_at`."""
        erased = pl.repeat(False, len(conversations), eager=True)
        for column, listed in (("user_id", set(self.users)), ("conversation_id", set(self.conversations))):
            if listed:
                ids = conversations[column]
                erased |= pl.Series([one is not None and fingerprint(one) in listed for one in ids], dtype=pl.Boolean)
        if self.before:
            erased |= (conversations["started_at"] < self.before).fill_null(False)
        return erased

    def apply(self, corpus: Corpus) -> Corpus:
        """The corpus without the forgotten."""
        erased = self.covers(corpus.conversations)
        return corpus.where(~pl.lit(erased)) if erased.any() else corpus
