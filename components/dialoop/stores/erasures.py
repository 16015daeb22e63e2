"""Who has been forgotten. Every ingest applies this list, so that no import or backfill brings anyone back."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

import polars as pl
from pydantic import BaseModel, ValidationError

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.pipeline.store import ArtifactStore
from dialoop.stores.litter import stored_names

CONCEALED = "fingerprint:"  # marks an id that a corpus holds as its fingerprint


def fingerprint(identifier: str) -> str:
    """Stands for an id wherever the id itself must not be kept."""
    if identifier.startswith(CONCEALED):
        return identifier.removeprefix(CONCEALED)
    return hashlib.sha256(identifier.encode()).hexdigest()[:32]


def fingerprints(conversations: pl.DataFrame) -> pl.DataFrame:
    ids = conversations.select("user_id", "conversation_id")
    return pl.DataFrame(
        pl.Series(column.name, [fingerprint(one) if one else None for one in column], pl.String) for column in ids
    )


class Erasures(BaseModel, frozen=True):
    format: Literal[1] = 1
    users: tuple[str, ...] = ()  # fingerprints, sorted
    conversations: tuple[str, ...] = ()
    traces: tuple[str, ...] = ()  # the users' conversations, for an export that lacks the user's id
    before: datetime | None = None  # conversations that began earlier

    @classmethod
    def of(cls, users: Iterable[str] = (), conversations: Iterable[str] = (), before: datetime | None = None) -> Self:
        named, listed = (tuple(sorted(set(map(fingerprint, ids)))) for ids in (users, conversations))
        return cls(users=named, conversations=listed, before=before)

    @classmethod
    def merge(cls, lists: Iterable[Self]) -> Self:
        parts = list(lists)
        return cls(
            users=tuple(sorted({user for part in parts for user in part.users})),
            conversations=tuple(sorted({one for part in parts for one in part.conversations})),
            traces=tuple(sorted({one for part in parts for one in part.traces})),
            before=max((part.before for part in parts if part.before), default=None),
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "erasures.json").read_bytes())

    @classmethod
    def load(cls, store: ArtifactStore) -> Self:
        """All that the project has been asked to forget."""
        place, requests = store.data("erasures"), []
        for name in stored_names(place):
            try:
                requests.append(cls.model_validate_json(place.get(name) or b""))
            except ValidationError:
                raise InputError(
                    f"{place.uri}/{name} is damaged, so it is not known who has been forgotten. Restore it from a "
                    "backup, or delete it and repeat its `dialoop forget`."
                ) from None
        return cls.merge(requests)

    def save(self, store: ArtifactStore) -> None:
        """A blob for each request, so that two at once cannot overwrite each other."""
        content = self.model_dump_json()
        store.data("erasures").put(f"{fingerprint(content)}.json", content.encode())

    def write(self, folder: Path) -> None:
        (folder / "erasures.json").write_text(self.model_dump_json(), encoding="utf-8")

    def covers(self, conversations: pl.DataFrame) -> pl.Series:
        """Which rows are erased, by their `user_id`, `conversation_id` and `started_at`."""
        erased = pl.repeat(False, len(conversations), eager=True)
        if self.users or self.conversations:
            erased |= fingerprints(conversations).select(self.listed()).to_series()
        if self.before:
            erased |= (conversations["started_at"] < self.before).fill_null(False)
        return erased

    def listed(self) -> pl.Expr:
        """Which rows of `fingerprints` are erased."""
        user, conversation = pl.col("user_id"), pl.col("conversation_id")
        by_user = pl.when(user.is_null()).then(conversation.is_in(self.traces)).otherwise(user.is_in(self.users))
        return by_user | conversation.is_in(self.conversations)

    def apply(self, corpus: Corpus) -> Corpus:
        """The corpus without the forgotten."""
        erased = self.covers(corpus.conversations)
        return corpus.where(~pl.lit(erased)) if erased.any() else corpus
