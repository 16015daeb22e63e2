"""Feast's online store, on SQLite or Redis.

Batches go straight to Feast's provider, which skips pandas and is 25 times as fast as `push`. Feast has no call that
deletes a row or sets a connection's options, so those reach the connection through private names, here alone.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
from feast import RepoConfig
from feast.infra.key_encoding_utils import serialize_entity_key
from feast.infra.online_stores.helpers import _redis_key
from feast.infra.passthrough_provider import PassthroughProvider
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.protos.feast.types.Value_pb2 import Value
from feast.utils import to_naive_utc

from dialoop.core.dialogue import DialogueState
from dialoop.core.settings.project import Project
from dialoop.stores.features.definitions import MEMORY, VECTORS, VIEW, dialogue_state
from dialoop.stores.journal.connections import connect_redis, embedded_folder, reachable, scrub, setting_up, tune

Key = tuple[str, int]  # conversation, turn
Row = Mapping[str, bytes]  # a value for each field of the view
_KEY_VERSION = 3
_FILE = "features.db"


def state_row(state: DialogueState, memory: bytes) -> Row:
    vectors = {name: np.asarray(getattr(state, name), kind).tobytes() for name, kind in VECTORS.items()}
    return {**vectors, MEMORY: memory}


def feast_config(project: Project) -> RepoConfig:
    """For the online store alone, so that a server needs no DuckDB. The Redis client is handed over ready."""
    folder, settings = embedded_folder(project), project.settings
    online: dict[str, Any] = {"type": "sqlite", "path": str(folder / _FILE)}
    if settings.stores.redis:
        # Only the writer that won the journal's insert writes a row, so Feast need not look for a newer one first.
        online = {"type": "redis", "key_ttl_seconds": round(settings.serving.state_ttl_seconds), "skip_dedup": True}
    return RepoConfig(
        project=settings.name.replace("-", "_"),
        provider="local",
        registry=str(folder / "feast-registry.db"),
        online_store=online,
        entity_key_serialization_version=_KEY_VERSION,
    )


class OnlineStates:
    """For one thread at a time. Raises Unavailable when the store does not answer."""

    def __init__(self, project: Project) -> None:
        self._config, self._view = feast_config(project), dialogue_state("unused.parquet")
        self._provider = PassthroughProvider(self._config)
        self._table = f'"{self._config.project}_{VIEW}"'
        store, address = self._provider.online_store, project.settings.stores.redis
        self._redis = connect_redis(address) if address else None
        if self._redis:
            store._client = self._redis
            return
        with setting_up(embedded_folder(project) / _FILE, "Delete it, and it is refilled from the journal."):
            self._sqlite = tune(store._get_conn(self._config), durable=False)
            if self._sqlite.execute(f"PRAGMA table_info({self._table})").fetchall():
                return
            self._provider.update_infra(self._config.project, [], [self._view], [], [], partial=True)
            # The primary key already serves look-ups, and a second index would slow every write.
            self._sqlite.execute(f'DROP INDEX IF EXISTS "{self._config.project}_{VIEW}_ek"')

    def memories(self, keys: Sequence[Key]) -> list[bytes | None]:
        with reachable():
            rows = self._provider.online_read(self._config, self._view, [_entity(key) for key in keys], [MEMORY])
        return [values[MEMORY].bytes_val or None if values else None for _, values in rows]

    def write(self, rows: Mapping[Key, Row]) -> None:
        now = datetime.now(UTC)
        data: list[tuple[EntityKey, dict[str, Value], datetime, datetime | None]] = [
            (_entity(key), {name: Value(bytes_val=value) for name, value in row.items()}, now, None)
            for key, row in rows.items()
        ]
        with reachable():
            self._provider.online_write_batch(self._config, self._view, data, None)

    def remove(self, keys: Iterable[Key]) -> None:
        entities = map(_entity, keys)
        with reachable():
            if self._redis:
                names = [_redis_key(self._config.project, entity, _KEY_VERSION) for entity in entities]
                for start in range(0, len(names), 1000):
                    self._redis.delete(*names[start : start + 1000])
                return
            with self._sqlite:
                self._sqlite.executemany(
                    f"DELETE FROM {self._table} WHERE entity_key = ?",
                    ([serialize_entity_key(entity, _KEY_VERSION)] for entity in entities),
                )
            scrub(self._sqlite)

    def expire(self, before: datetime, most: int = 2000) -> int:
        """Drop some of the values written before a time, and say how many. Redis does this by itself."""
        if self._redis:
            return 0
        oldest = f"SELECT rowid FROM {self._table} ORDER BY rowid LIMIT {most}"
        with reachable(), self._sqlite:
            query = f"DELETE FROM {self._table} WHERE rowid IN ({oldest}) AND event_ts < ?"
            return self._sqlite.execute(query, [to_naive_utc(before)]).rowcount  # converted as Feast's own are


def _entity(key: Key) -> EntityKey:
    values = [Value(string_val=key[0]), Value(int64_val=key[1])]
    return EntityKey(join_keys=["conversation_id", "turn"], entity_values=values)
