"""Takes a batch of turns from request to commit. Every method runs on the worker's one thread."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from random import Random

from dialoop.core.dialogue import Deliberation
from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.serving.follower import Follower
from dialoop.serving.messages import Answer, Refusal
from dialoop.serving.metrics import Metrics
from dialoop.serving.models import Model
from dialoop.serving.replies import Settled, settle, to_answer
from dialoop.serving.states import Memory, States
from dialoop.serving.ticket import Ask, Draft, Ticket, admit, closed
from dialoop.stores.features.online import OnlineStates
from dialoop.stores.journal.connections import QUICK_SECONDS, Unavailable
from dialoop.stores.journal.entries import Opening, Turn
from dialoop.stores.journal.traffic import open_journal

KEY_VARIABLE = "DIALOOP_JOURNAL_KEY"


class Overtaken(Exception):
    """Another request committed this turn first."""


class NotLoaded(Exception):
    def __init__(self, version: str) -> None:
        self.version = version


class Desk:
    def __init__(self, project: Project, follower: Follower, metrics: Metrics) -> None:
        self._settings, self._follower, self._metrics = project.settings, follower, metrics
        self._journal, self._online = open_journal(project, QUICK_SECONDS), OnlineStates(project)
        self._states = States(self._online, self._journal, metrics)
        self._secret = os.environ.get(KEY_VARIABLE, "").encode() or self._journal.secret()
        self._random = Random()

    def take(self, asks: Sequence[Ask]) -> list[Answer | Draft | Exception]:
        """A draft comes back where another bot must be asked before `finish`."""
        self._metrics.batches.observe(len(asks))
        results: dict[int, Answer | Draft | Exception] = {}
        tickets, ready = self._admit(asks, results), {}
        for place, draft in self._weigh(tickets, results).items():
            if earlier := draft.ticket.earlier:
                results[place] = to_answer(draft, earlier)  # weighed again only for `captured`, which is not stored
            elif draft.ticket.opening.stand_in:
                results[place] = draft
            else:
                ready[place] = draft
        results.update(zip(ready, self.finish(list(ready.values())), strict=True))
        return [results[place] for place in range(len(asks))]

    def finish(self, drafts: Sequence[Draft]) -> list[Answer | Exception]:
        results: dict[int, Answer | Exception] = {}
        settled: dict[int, Settled] = {}
        now, rows = _now(), {}
        for place, draft in enumerate(drafts):
            rate = 0 if draft.ticket.opening.preview else self._settings.serving.exploration
            try:
                settled[place] = settle(draft, rate, self._random, now)
            except Exception as error:
                results[place] = error
        inserted = self._journal.commit([each.entry for each in settled.values()]) if settled else []
        for (place, each), won in zip(settled.items(), inserted, strict=True):
            turn = each.entry.turn
            results[place] = to_answer(drafts[place], turn) if won else Overtaken()
            if won:
                rows[each.entry.conversation_id, turn.number] = each.row
                self._count(drafts[place].ticket.opening, turn)
        self._states.publish(rows)
        return [results[place] for place in range(len(drafts))]

    def set_outcomes(self, outcomes: Sequence[tuple[str, float]]) -> list[Refusal | None]:
        heads, refusals = self._journal.heads([(conversation_id, 0) for conversation_id, _ in outcomes]), []
        for (conversation_id, value), head in zip(outcomes, heads, strict=True):
            refusal = closed(head.opening, _now(), self._settings) if head else None
            if not refusal and not self._journal.set_outcome(conversation_id, value, _now()):
                refusal = Refusal(404, "There is no conversation with this id. It begins with turn 0.")
            refusals.append(refusal)
        return refusals

    def ping(self, callers: Sequence[None]) -> Sequence[None]:
        self._journal.ping()
        return callers

    def expire(self, callers: Sequence[None]) -> list[int]:
        before = datetime.now(UTC) - timedelta(seconds=self._settings.serving.state_ttl_seconds)
        return [self._online.expire(before) for _ in callers]

    def _admit(self, asks: Sequence[Ask], results: dict[int, Answer | Draft | Exception]) -> dict[int, Ticket]:
        if (lineup := self._follower.lineup) is None:
            raise Unavailable("No model is being served yet.")
        heads = self._journal.heads([(ask.conversation_id, ask.number) for ask in asks])
        tickets, now = {}, _now()
        for place, (ask, head) in enumerate(zip(asks, heads, strict=True)):
            try:
                tickets[place] = admit(ask, head, lineup, self._secret, now, self._settings)
            except Refusal as refusal:
                results[place] = refusal
        return tickets

    def _weigh(self, tickets: dict[int, Ticket], results: dict[int, Answer | Draft | Exception]) -> dict[int, Draft]:
        """One call of `consider` for each version, and one for each shadow."""
        memories = self._recall(tickets)
        by_version, by_shadow, drafts = defaultdict(list), defaultdict(list), {}
        for place, ticket in tickets.items():
            if place in memories:
                by_version[ticket.opening.stand_in or ticket.opening.model_version].append(place)
            else:
                results[place] = Overtaken()  # erased a moment ago
        for version, places in by_version.items():
            if (model := self._follower.model(version)) is None:
                results.update((place, NotLoaded(version)) for place in places)
                continue
            weighed = _consider(model, [(memories[place].agent, tickets[place]) for place in places])
            for place, each in zip(places, weighed, strict=True):
                ticket = tickets[place]
                if isinstance(each, Exception):
                    results[place] = Refusal(422, str(each)) if isinstance(each, InputError) else each
                    continue
                drafts[place] = Draft(ticket, model, each)
                following = ticket.ask.number == 0 or memories[place].shadow is not None
                if ticket.opening.shadow_version and following and not ticket.earlier:
                    by_shadow[ticket.opening.shadow_version].append(place)
        for version, places in by_shadow.items():
            if model := self._follower.model(version):
                weighed = _consider(model, [(memories[place].shadow, tickets[place]) for place in places])
                for place, each in zip(places, weighed, strict=True):
                    drafts[place].shadow = None if isinstance(each, Exception) else (model, each)
        return drafts

    def _recall(self, tickets: dict[int, Ticket]) -> dict[int, Memory]:
        later = {place: ticket for place, ticket in tickets.items() if ticket.ask.number}
        wanted = [((each.ask.conversation_id, each.ask.number - 1), each.opening.started_at) for each in later.values()]
        recalled = zip(later, self._states.recall(wanted), strict=True)
        fresh = {place: Memory(each.opening.started_at) for place, each in tickets.items() if place not in later}
        return fresh | {place: memory for place, memory in recalled if memory}

    def _count(self, opening: Opening, turn: Turn) -> None:
        self._metrics.turns.labels(opening.arm, opening.model_version, turn.author).inc()
        self._metrics.skills.labels(opening.model_version, turn.skill).inc()
        if turn.handoff:
            self._metrics.handoffs.labels(opening.arm, opening.model_version).inc()
        if opening.shadow_version:
            result = "failed" if not turn.shadow_action else "same" if turn.shadow_action == turn.action else "other"
            self._metrics.shadow.labels(opening.shadow_version, result).inc()


def _consider(model: Model, batch: Sequence[tuple[bytes | None, Ticket]]) -> Sequence[Deliberation | Exception]:
    """A message that the agent cannot take fails alone."""
    try:
        return model.agent.consider([memory for memory, _ in batch], [ticket.message for _, ticket in batch])
    except Exception as error:
        if len(batch) == 1:
            return [error]
    return [*_consider(model, batch[: len(batch) // 2]), *_consider(model, batch[len(batch) // 2 :])]


def _now() -> int:
    return time.time_ns() // 1000
