"""What the server knows of a bot: it weighs a message, then says one entry of its menu."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from dialoop.core.protocols import Flags, Floats, Ints

Act = tuple[str, str, str, str]  # intent, domain, slot, value


@dataclass(frozen=True)
class Message:
    """A user's turn."""

    text: str = ""
    acts: Sequence[Act] = ()
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class DialogueState:
    """The state in which the bot replies: one row in Feast, online and offline."""

    features: Floats  # the tracker's, without embeddings
    utterances: Ints  # keys of the last utterances, whose embeddings are an artifact of their own
    mask: Flags  # what the rules allow; exploration may pick any of these


@dataclass(frozen=True)
class Deliberation:
    """What the bot made of a message, before it commits to a reply."""

    heard: Message  # redacted, so safe to store
    captured: Mapping[str, str]  # contact details for the caller; never stored
    state: DialogueState
    action: int
    probability: float
    preferences: Floats  # [actions]
    skill: str
    working: Any  # whatever `say` needs; private to the agent


@dataclass(frozen=True)
class Reply:
    text: str
    acts: Sequence[Act]
    action: str
    done: bool
    handoff: bool
    memory: bytes  # all that the next turn needs; holds no unredacted text


class Agent(Protocol):
    """Tracker, policy and wording. It keeps nothing between calls."""

    @property
    def actions(self) -> Sequence[str]:
        """The names on the menu."""

    def consider(self, memories: Sequence[bytes | None], messages: Sequence[Message]) -> list[Deliberation]:
        """Weigh one message for each of a batch of conversations; a new conversation has no memory."""

    def say(self, deliberation: Deliberation, action: int) -> Reply:
        """Commit to an action: the deliberation's own, or another that its state's mask allows."""

    def recognise(self, text: str) -> int | None:
        """The entry of the menu that another bot's reply amounts to, if any."""
