"""The durable tables of served conversations, and the drain that fills them from the journal.

A row is a snapshot of one conversation with its exchanges. Parts are only ever added, or merged into a new part, and
reading picks among the snapshots. So drains may overlap or die at any point, and nothing is lost or doubled.
"""

import io
import uuid
from datetime import UTC, datetime, timedelta

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.pipeline.store import ArtifactStore
from dialoop.stores.erasures import Erasures
from dialoop.stores.journal.traffic import Traffic, read_traffic, remove_traffic
from dialoop.stores.litter import stored_names

_FORMAT = "v1"
_MOST_PARTS = 32
_GRACE = timedelta(hours=1)  # for clocks that differ, between a server's last write and the journal's trimming
_CONVERSATION = ["conversation_id", "started_at"]  # an id may be used again once the journal has let go of it
_SNAPSHOT = [*_CONVERSATION, "length", "outcome_at", "outcome"]


class Archive:
    def __init__(self, project: Project) -> None:
        self._project, self._store = project, ArtifactStore(project)
        self._parts = self._store.data("conversations")

    def drain(self, *, until: datetime | None = None) -> Traffic:
        """Store what is new in the journal, and give all traffic as it stood just before `until`."""
        began = datetime.now(UTC)
        journal = read_traffic(self._project, previews=True)
        erasures, (names, parts) = Erasures.load(self._store), self._read()
        present = _snapshots(journal).filter(~pl.col("preview"))
        stored = _without(erasures, pl.concat([present.clear(), *parts], how="diagonal"))
        fresh = _without(erasures, present).join(stored, on=_SNAPSHOT, how="anti", nulls_equal=True)
        stored = pl.concat([stored, fresh], how="diagonal")
        if len(names) >= _MOST_PARTS:
            self._write(stored, erasures, replaces=names)
        elif len(fresh):
            self._write(fresh, erasures)
        closed = began - timedelta(days=self._project.settings.experiment.journal_days) - _GRACE
        if ids := journal.conversations.filter(pl.col("started_at") < closed)["conversation_id"].to_list():
            remove_traffic(self._project, ids)
        return _as_of(stored, until)

    def find(self, erasures: Erasures) -> list[Traffic]:
        """The stored conversations that an erasure covers."""
        return [_unnest(part.filter(erasures.covers(part))) for part in self._read()[1]]

    def scrub(self) -> None:
        """Write the tables again without the forgotten."""
        erasures, (names, parts) = Erasures.load(self._store), self._read()
        if any(erasures.covers(part).any() for part in parts):
            self._write(_without(erasures, pl.concat(parts, how="diagonal")), erasures, replaces=names)

    def _read(self) -> tuple[list[str], list[pl.DataFrame]]:
        while True:
            names = stored_names(self._parts)
            if foreign := [name for name in names if not name.startswith(f"{_FORMAT}/")]:
                raise InputError(f"{self._parts.uri}/{foreign[0]} is not in a format that this dialoop reads.")
            contents = [self._parts.get(name) for name in names]
            if None not in contents:  # else another drain has just merged them
                return names, [
                    self._decode(name, content or b"") for name, content in zip(names, contents, strict=True)
                ]

    def _decode(self, name: str, content: bytes) -> pl.DataFrame:
        try:
            return pl.read_parquet(content)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self._parts.uri}/{name} is damaged. Restore it from a backup. ({error})") from None

    def _write(self, rows: pl.DataFrame, applied: Erasures, replaces: list[str] | None = None) -> None:
        rows.unique(_SNAPSHOT).write_parquet(content := io.BytesIO())
        self._parts.put(f"{_FORMAT}/{uuid.uuid4().hex}.parquet", content.getvalue())
        for name in replaces or ():
            self._parts.delete(name)
        if Erasures.load(self._store) != applied:  # someone was forgotten meanwhile
            self.scrub()


def _without(erasures: Erasures, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(~erasures.covers(rows))


def _snapshots(traffic: Traffic) -> pl.DataFrame:
    nested = traffic.exchanges.group_by("conversation_id").agg(
        exchanges=pl.struct(pl.exclude("conversation_id")), length=pl.len()
    )
    return traffic.conversations.join(nested, on="conversation_id")


def _as_of(snapshots: pl.DataFrame, until: datetime | None) -> Traffic:
    outcomes = snapshots.select(*_CONVERSATION, "outcome", "outcome_at").drop_nulls()
    if until:
        snapshots, outcomes = (
            snapshots.filter(pl.col("started_at") < until),
            outcomes.filter(pl.col("outcome_at") < until),
        )
    use = pl.int_range(1, pl.len() + 1).over("conversation_id")
    latest = (
        snapshots.drop("outcome", "outcome_at")
        .sort(*_CONVERSATION, "length")
        .unique(_CONVERSATION, keep="last", maintain_order=True)
        .join(
            outcomes.sort("outcome_at").unique(_CONVERSATION, keep="last"), _CONVERSATION, "left", maintain_order="left"
        )
        .with_columns(pl.when(use == 1).then("conversation_id").otherwise(pl.format("{}#{}", "conversation_id", use)))
    )
    traffic = _unnest(latest)
    return Traffic(traffic.conversations, traffic.exchanges.filter(pl.col("at") < until)) if until else traffic


def _unnest(snapshots: pl.DataFrame) -> Traffic:
    exchanges = snapshots.select("conversation_id", "exchanges").explode("exchanges").unnest("exchanges")
    return Traffic(snapshots.drop("exchanges", "length"), exchanges)
