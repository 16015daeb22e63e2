"""Carries dialogue state from turn to turn: through Feast, and from the journal whenever Feast lacks it."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from dialoop.core.dialogue import DialogueState
from dialoop.serving.metrics import Metrics
from dialoop.stores.features.definitions import MEMORY
from dialoop.stores.features.online import Key, OnlineStates, Row, state_row
from dialoop.stores.journal.connections import Unavailable
from dialoop.stores.journal.entries import Journal


class Memory(NamedTuple):
    started_at: int  # tells the conversation from an erased one that had the same id
    agent: bytes | None = None
    shadow: bytes | None = None


_encode, _memory = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Memory).decode


def to_row(state: DialogueState, memory: Memory) -> Row:
    return state_row(state, _encode(memory))


def to_backup(row: Row) -> bytes:
    return zlib.compress(_encode(row), 1)


class States:
    def __init__(self, online: OnlineStates, journal: Journal, metrics: Metrics) -> None:
        self._online, self._journal, self._metrics = online, journal, metrics

    def recall(self, wanted: Sequence[tuple[Key, int]]) -> list[Memory | None]:
        """What a turn left behind, given its key and its conversation's start. None if it has been erased."""
        packed: Sequence[bytes | None] = [None] * len(wanted)
        if wanted:
            with self._forgiving():
                packed = self._online.memories([key for key, _ in wanted])
        memories, refills = [], {}
        for (key, started_at), stored in zip(wanted, packed, strict=True):
            memory = _memory(stored) if stored else None
            if memory is None or memory.started_at != started_at:
                memory = None
                if backup := self._journal.state(*key):
                    refills[key] = msgspec.msgpack.decode(zlib.decompress(backup))
                    memory = _memory(refills[key][MEMORY])
                    self._metrics.refills.inc()
            memories.append(memory)
        self.publish(refills)
        return memories

    def publish(self, rows: Mapping[Key, Row]) -> None:
        """Only for turns that the journal has accepted, so a row is never replaced by another."""
        if rows:
            with self._forgiving():
                self._online.write(rows)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except Unavailable:
            self._metrics.feature_errors.inc()
