"""Training rows by way of Feast's offline store."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from feast import FeatureStore, RepoConfig
from numpy.typing import NDArray

from dialoop.core.dialogue import DialogueState
from dialoop.stores.features.definitions import MEMORY, TIMESTAMP, VECTORS, VIEW, conversation, dialogue_state, turn

_BYTES_PER_FILE = 24 * 2**20  # DuckDB's join holds several copies of what it reads


def point_in_time(folder: Path, turns: pl.DataFrame, states: DialogueState) -> DialogueState:
    """Store the states in `folder`, and return what Feast knew of each turn at that turn's own time.

    `states` holds [rows, width] arrays. `turns` has a row for each, in the order spoken, with `conversation_id` and,
    where it is known, `sent_at`. The result lines up with both.
    """
    keys = _keys(turns)
    given = {name: np.ascontiguousarray(getattr(states, name), kind) for name, kind in VECTORS.items()}
    found = {name: np.empty_like(array) for name, array in given.items()}
    step = max(1, _BYTES_PER_FILE // max(1, sum(array[:1].nbytes for array in given.values())))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Feast switches them on, and its own calls raise them
        store = _offline_store(Path(scratch))
        for part, start in enumerate(range(0, len(keys), step)):
            entities, path = keys.slice(start, step), folder / f"states-{part:05}.parquet"
            _write(path, entities, {name: array[start : start + step] for name, array in given.items()})
            # DuckDB reads a path as a pattern, and the name of a project folder may hold brackets.
            (link := Path(scratch) / path.name).symlink_to(path.resolve())
            store.apply([conversation, turn, dialogue_state(str(link))])
            wanted = entities.with_row_index("row", start).to_pandas()
            table = store.get_historical_features(wanted, [f"{VIEW}:{name}" for name in VECTORS]).to_arrow()
            for name, array in found.items():
                array[table["row"].to_numpy()] = _unpack(table[name], array)
    return DialogueState(**found)


def _keys(turns: pl.DataFrame) -> pl.DataFrame:
    sent_at = pl.col("sent_at") if "sent_at" in turns.columns else pl.lit(None)
    epoch = pl.lit(0).cast(pl.Datetime("us", "UTC"))
    return turns.select(
        "conversation_id",
        pl.int_range(pl.len(), dtype=pl.Int64).over("conversation_id").alias("turn"),
        sent_at.cast(pl.Datetime("us", "UTC")).fill_null(epoch).alias(TIMESTAMP),
    )


def _offline_store(scratch: Path) -> FeatureStore:
    config = RepoConfig(
        project="dialoop",
        provider="local",
        registry=str(scratch / "registry.db"),
        offline_store={"type": "duckdb"},
        online_store={"type": "sqlite", "path": str(scratch / "online.db")},
        entity_key_serialization_version=3,
    )
    return FeatureStore(str(scratch), config)


def _write(path: Path, entities: pl.DataFrame, vectors: dict[str, NDArray[Any]]) -> None:
    table = entities.to_arrow(compat_level=pl.CompatLevel.oldest())
    for name, array in {**vectors, MEMORY: np.empty((len(entities), 0), np.uint8)}.items():
        offsets = np.arange(len(array) + 1, dtype=np.int32) * array[:1].nbytes
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(array.reshape(-1).view(np.uint8))]
        table = table.append_column(name, pa.Array.from_buffers(pa.binary(), len(array), buffers))
    pq.write_table(table, path, compression="zstd", use_dictionary=False, write_statistics=False)


def _unpack(column: pa.ChunkedArray, like: NDArray[Any]) -> NDArray[Any]:
    if column.null_count:
        raise RuntimeError(f"Feast's offline store had no state for {column.null_count} turns.")
    return np.frombuffer(b"".join(column.to_pylist()), like.dtype).reshape(len(column), *like.shape[1:])
