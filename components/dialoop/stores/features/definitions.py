"""The Feast objects that describe a dialogue state. Vectors are packed, as lists cost Feast ten times as much."""

from datetime import timedelta
from typing import Any

import numpy as np
from feast import Entity, FeatureView, Field, FileSource, ValueType
from feast.data_format import ParquetFormat
from feast.types import Bytes

VIEW = "dialogue_state_v1"  # the name carries the format's version
TIMESTAMP = "event_timestamp"
VECTORS: dict[str, np.dtype[Any]] = {"features": np.dtype("<f4"), "utterances": np.dtype("<i8"), "mask": np.dtype("?")}
MEMORY = "memory"

conversation = Entity(name="conversation", join_keys=["conversation_id"], value_type=ValueType.STRING)
turn = Entity(name="turn", value_type=ValueType.INT64, description="Counts the bot's replies from 0.")


def dialogue_state(path: str) -> FeatureView:
    """The view, with its offline rows in the Parquet files at `path`."""
    return FeatureView(
        name=VIEW,
        entities=[conversation, turn],
        ttl=timedelta(0),  # a state belongs to its turn for good; the server judges a conversation's age itself
        schema=[
            *(Field(name=name, dtype=Bytes, description=f"Packed {kind.name}.") for name, kind in VECTORS.items()),
            Field(name=MEMORY, dtype=Bytes, description="What the next turn starts from; empty in training rows."),
        ],
        source=FileSource(name=f"{VIEW}_rows", path=path, file_format=ParquetFormat(), timestamp_field=TIMESTAMP),
        description="The state in which the bot replied.",
    )
