"""What the journal holds, and what a store must do to hold it. Times are microseconds since 1970, UTC."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

import msgspec

from dialoop.core.dialogue import Act
from dialoop.core.errors import InputError

FORMAT = 1
Author = Literal["model", "bot", "fallback", "exploration"]


class Opening(msgspec.Struct, frozen=True):
    """What is fixed at turn 0."""

    started_at: int
    arm: str
    model_version: str
    user_id: str | None = None
    context: str = "{}"  # JSON, redacted
    experiment: str | None = None  # the live test that assigned it
    stand_in: str | None = None  # where another bot answers: the version that follows along and is its fall-back
    shadow_version: str | None = None
    preview: bool = False


class Turn(msgspec.Struct, frozen=True):
    """A user's message, redacted, and the reply to it."""

    number: int
    at: int
    text: str
    action: str | None  # None where another bot's reply is not on the menu
    user_text: str = ""
    user_acts: Sequence[Act] = ()
    acts: Sequence[Act] = ()
    skill: str = ""
    propensity: float = 1.0
    done: bool = False
    handoff: bool = False
    author: Author = "model"
    shadow_action: str | None = None
    fingerprint: str = ""  # a keyed hash of the request
    sealed: bytes | None = None  # where the reply had to be redacted: its own words, encrypted with the request


class Entry(NamedTuple):
    """One commit. Turn 0 brings the opening."""

    conversation_id: str
    turn: Turn
    opening: Opening | None = None
    state: bytes = b""  # what Feast's row is refilled from


class Head(NamedTuple):
    """Where a conversation stands."""

    opening: Opening
    turn: Turn  # the one asked for if it exists, else the last


class Stored(NamedTuple):
    """A whole conversation, its records still in JSON."""

    conversation_id: str
    opening: bytes
    turns: list[bytes]
    outcome: float | None
    outcome_at: int | None


class Journal(Protocol):
    """Every method raises Unavailable when the store does not answer."""

    def heads(self, keys: Sequence[tuple[str, int]]) -> list[Head | None]:
        """For each (conversation, turn); None for a conversation that is not there."""

    def commit(self, entries: Sequence[Entry]) -> list[bool]:
        """Insert each entry atomically if it is its conversation's next turn, and say which were."""

    def state(self, conversation_id: str, turn: int) -> bytes | None: ...

    def set_outcome(self, conversation_id: str, value: float, at: int) -> bool:
        """Replace the outcome, unless it already has this value. False for a conversation that is not there."""

    def scan(self, since: int = 0) -> Iterator[list[Stored]]:
        """Pages of the conversations that started at or after a time, each once."""

    def remove(self, conversation_ids: Sequence[str]) -> None: ...

    def secret(self) -> bytes:
        """A random key, made on first use, that every replica sees."""

    def ping(self) -> None: ...


encode = msgspec.json.Encoder().encode
_opening, _turn = msgspec.json.Decoder(Opening).decode, msgspec.json.Decoder(Turn).decode


def decode_head(opening: bytes, turn: bytes) -> Head:
    return Head(_opening(opening), _turn(turn))


def check_format(stored: int, where: str) -> None:
    if stored > FORMAT:
        raise InputError(f"{where} has journal format {stored}, and this dialoop reads up to {FORMAT}. Upgrade it.")
