"""A request for a turn, and its check against the conversation so far."""

from dataclasses import dataclass

import msgspec

from dialoop.core.dialogue import Deliberation, Message
from dialoop.core.settings.project import Settings
from dialoop.serving.lineup import Lineup
from dialoop.serving.messages import BotReply, Refusal, TurnRequest
from dialoop.serving.models import Model
from dialoop.serving.secrecy import Seal
from dialoop.stores.journal.entries import Head, Opening, Turn


@dataclass(slots=True)
class Ask:
    conversation_id: str
    number: int
    request: TurnRequest
    explain: bool = False


@dataclass(slots=True)
class Ticket:
    """A request that is in order."""

    ask: Ask
    seal: Seal
    opening: Opening
    message: Message
    earlier: Turn | None  # the first reply, if this request is a repeat


@dataclass(slots=True)
class Draft:
    """A message that has been weighed and not yet answered."""

    ticket: Ticket
    model: Model
    deliberation: Deliberation
    shadow: tuple[Model, Deliberation] | None = None
    bot_reply: BotReply | None = None


def closed(opening: Opening, now: int, settings: Settings) -> Refusal | None:
    """The drain may be removing a conversation this old, and would take an acknowledged write with it."""
    if now - opening.started_at > settings.experiment.journal_days * 86_400e6:
        return Refusal(410, "The conversation is too old to be changed (experiment.journal_days).")
    return None


def admit(ask: Ask, head: Head | None, lineup: Lineup, secret: bytes, now: int, settings: Settings) -> Ticket:
    """Raises a Refusal unless the request is the next turn, or a true repeat of an earlier one."""
    request, number = ask.request, ask.number
    seal, earlier = Seal(secret, ask.conversation_id, number, request), None
    if number > (expected := head.turn.number + 1 if head else 0):
        raise Refusal(409, f"Turn {number} is out of order: the next turn of this conversation is {expected}.")
    if head is None:
        opening = lineup.assign(ask.conversation_id, request.user_id or None, now)
    else:
        opening = head.opening
        if opening.preview != (lineup.preview is not None):
            began = "in a preview (--alias)" if opening.preview else "outside this preview"
            raise Refusal(409, f"A conversation with this id began {began}. Start one with a new id.")
        if head.turn.number == number:
            earlier = head.turn
            if earlier.fingerprint != seal.fingerprint:
                raise Refusal(409, f"Turn {number} has already been answered, for a different request.")
        elif now - head.turn.at > settings.serving.state_ttl_seconds * 1e6:
            raise Refusal(410, "The conversation has expired (serving.state_ttl_seconds). Start one with a new id.")
        elif refusal := closed(opening, now, settings):
            raise refusal
    context = msgspec.json.decode(opening.context) if number else request.context or {}
    return Ticket(ask, seal, opening, Message(request.text or "", request.acts or (), context), earlier)
