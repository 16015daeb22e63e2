"""Settles on what is said: the model's choice, another bot's words, or an exploring action."""

from dataclasses import dataclass
from random import Random

import msgspec

from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.serving.exploration import Pick, explore
from dialoop.serving.messages import Answer
from dialoop.serving.states import Memory, to_backup, to_row
from dialoop.serving.ticket import Draft
from dialoop.stores.features.online import Row
from dialoop.stores.journal.entries import Author, Entry, Turn
from dialoop.text.redaction import redact

OFF_MENU = "other"


@dataclass(frozen=True, slots=True)
class Settled:
    entry: Entry
    row: Row


def settle(draft: Draft, rate: float, random: Random, now: int) -> Settled:
    ticket, agent, weighed, given = draft.ticket, draft.model.agent, draft.deliberation, draft.bot_reply
    proposal = Pick(weighed.action, float(weighed.probability))
    author: Author = "fallback" if ticket.opening.stand_in else "model"
    if given:
        safe_text = redact(given.text).text  # it may repeat the user's phone number
        proposal, author = Pick(_recognise(draft, safe_text), 1.0), "bot"
        rate = 0 if given.handoff else rate  # no rule of ours knows why that bot calls for a person
    pick = explore(proposal, weighed.state.mask, weighed.preferences, rate, random)
    reply = agent.say(weighed, pick.action)
    action = None if pick.action == UNKNOWN_ACTION else reply.action
    text, acts, done, handoff, sealed = reply.text, reply.acts, reply.done, reply.handoff, None
    if pick.action != proposal.action:
        author = "exploration"
    elif given:
        text, done, handoff = safe_text, bool(given.done), bool(given.handoff)
        acts = [(*act[:3], redact(act[3]).text) for act in given.acts or ()]
        if text != given.text or acts != (given.acts or []):
            sealed = ticket.seal.lock(given.model_dump_json(include={"text", "acts"}))
    shadow_action, shadow_memory = _follow(draft, action, text)
    turn = Turn(
        number=ticket.ask.number,
        at=now,
        user_text=weighed.heard.text,
        user_acts=weighed.heard.acts,
        text=text,
        acts=acts,
        action=action,
        skill=weighed.skill,
        propensity=pick.propensity,
        done=bool(done),
        handoff=bool(handoff),
        author=author,
        shadow_action=shadow_action,
        fingerprint=ticket.seal.fingerprint,
        sealed=sealed,
    )
    opening = None
    if turn.number == 0:
        context = msgspec.json.encode(dict(weighed.heard.context)).decode()
        opening = msgspec.structs.replace(ticket.opening, context=context)
    row = to_row(weighed.state, Memory(ticket.opening.started_at, reply.memory, shadow_memory))
    return Settled(Entry(ticket.ask.conversation_id, turn, opening, to_backup(row)), row)


def to_answer(draft: Draft, turn: Turn) -> Answer:
    """A first answer and a repeated one are both made here, from what the journal holds."""
    ticket = draft.ticket
    words = msgspec.json.decode(ticket.seal.unlock(turn.sealed)) if turn.sealed else {}
    return Answer(
        text=words.get("text", turn.text),
        acts=words.get("acts") or list(turn.acts),
        action=turn.action or OFF_MENU,
        skill=turn.skill,
        propensity=turn.propensity,
        arm=ticket.opening.arm,
        model_version=ticket.opening.model_version,
        done=turn.done,
        handoff=turn.handoff,
        captured=dict(draft.deliberation.captured),
        alternatives=draft.model.alternatives(draft.deliberation) if ticket.ask.explain else None,
    )


def _recognise(draft: Draft, text: str) -> int:
    action = draft.model.recognise(text)
    return UNKNOWN_ACTION if action is None else action


def _follow(draft: Draft, action: str | None, text: str) -> tuple[str | None, bytes | None]:
    """The shadow's own choice, and its memory of what was really said. It gives up where it fails."""
    if draft.shadow is None:
        return None, None
    model, weighed = draft.shadow
    try:
        said = model.recognise(text)
        if said is None:
            said = model.agent.actions.index(action) if action in model.agent.actions else UNKNOWN_ACTION
        reply = model.agent.say(weighed, said)
        forced = reply.action == action and action not in model.agent.actions  # such as the end of a negotiation
        return action if forced else model.agent.actions[weighed.action], reply.memory
    except Exception:
        return None, None
