"""The bot that was learned from logs: it redacts, tracks, picks a mined action and says it in an approved wording."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialoop.agent.listener import Listener
from dialoop.core.dialogue import Deliberation, DialogueState, Message, Reply
from dialoop.core.errors import InputError
from dialoop.core.protocols import Flags, Floats, Policy
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.policies.skills import SkillModel
from dialoop.tasks.logs.catalogue import Catalogue
from dialoop.tasks.logs.task import LogTask
from dialoop.tasks.logs.utterances import SILENCE
from dialoop.text.redaction import redact


class _Working(NamedTuple):
    policy_memory: Floats
    won: bool


class LogAgent:
    """Its memory is the state after its last reply, the policy's own memory, and then that reply in UTF-8."""

    def __init__(self, assets: Path, policy: Policy, skills: SkillModel, preview: bool) -> None:
        self.catalogue = Catalogue.read(assets)
        if not preview and not self.catalogue.approved:
            raise InputError(
                "No wording is approved. Read catalogue.yaml, then run: dialoop catalogue approve DIR, "
                "and dialoop run DIR"
            )
        self.task, self.listener = LogTask.read(assets), Listener(assets)
        self._policy, self._skills, self._names = policy, skills, self.task.names
        self._handoff = len(self._names) - 1
        self._wordings = [self.catalogue.replies(action, preview=preview) for action in range(self._handoff)]
        self._numbers = self.task.spaces.features + policy.memory_size

    @property
    def actions(self) -> Sequence[str]:
        return self._names

    def consider(self, memories: Sequence[bytes | None], messages: Sequence[Message]) -> list[Deliberation]:
        if any(message.acts and not message.text for message in messages):
            raise InputError("This bot was learned from chat logs and reads text, not acts. Send 'text'.")
        task, width = self.task, self.task.spaces.features
        stored = [memory or bytes(4 * self._numbers) for memory in memories]
        numbers = np.stack([np.frombuffer(memory, np.float32, self._numbers) for memory in stored])
        redacted = [
            redact(message.text, memory[4 * self._numbers :].decode())
            for message, memory in zip(messages, stored, strict=True)
        ]
        heard = self.listener.hear([each.text for each in redacted])
        before = numbers[:, :width].copy()
        if task.terms.opener is not None:  # the logs never begin with the customer, so take the greeting as said
            before[np.array([memory is None for memory in memories]) & (heard.intent != SILENCE)] = self._greeted()
        states = task.tracker.hear(before, heard)

        choice = self._policy.decide(task.observe(states), numbers[:, width:].copy())
        allowed, preferences, action = task.allowed(states), choice.preferences.copy(), choice.action.copy()
        won = task.won(states)
        over = task.wrapping_up(states) & ~allowed[:, self._handoff] & (won | (allowed & task.closing).any(1))
        if over.any():
            preferences[over] = self._farewells(states[over], allowed[over])
            action[over] = preferences[over].argmax(1)
        skills = self._skills.name(states)
        return [
            Deliberation(
                heard=Message(redacted[row].text),
                captured=redacted[row].captured,
                state=DialogueState(states[row], np.empty(0, np.int64), allowed[row]),
                action=int(action[row]),
                probability=1.0,
                preferences=preferences[row],
                skill=skills[row],
                working=_Working(choice.memory[row], bool(won[row])),
            )
            for row in range(len(messages))
        ]

    def say(self, deliberation: Deliberation, action: int) -> Reply:
        """Another bot's reply may amount to an action that is masked or unknown; the state follows it all the same."""
        state, (policy_memory, won) = deliberation.state.features[None], deliberation.working
        on_menu, text = 0 <= action < self._handoff, ""
        if action == self._handoff:
            text = self.catalogue.handoff
        elif on_menu and (wordings := self._wordings[action]):
            text = wordings[int(self.task.tracker.uses(state)[0, action]) % len(wordings)]
        after = self.task.tracker.say(state, np.array([action]))[0]
        return Reply(
            text=text,
            acts=(),
            action="unknown" if action == UNKNOWN_ACTION else self._names[action],
            done=won or (on_menu and bool(self.task.closing[action])),
            handoff=action == self._handoff,
            memory=np.concatenate([after, policy_memory], dtype=np.float32).tobytes() + text.encode(),
        )

    def recognise(self, text: str) -> int | None:
        texts = [redact(text).text]
        reading = self.listener.codebook.agents(texts, self.listener.embed(texts), self.catalogue.menu)
        return None if reading.novel[0] or not text.strip() else int(reading.label[0])

    def _greeted(self) -> Floats:
        tracker = self.task.tracker
        return tracker.say(tracker.hear(tracker.start(1), self.listener.hear([""])), np.array([self.task.terms.opener]))

    def _farewells(self, states: Floats, allowed: Flags) -> Floats:
        """No outcome tells closing lines apart, so the bot closes as the agents did."""
        closing = allowed & self.task.closing
        weights = (self.task.habits(states, going_on=False) + 1e-6) * np.where(
            closing.any(1, keepdims=True), closing, allowed
        )
        shares: Floats = weights / weights.sum(1, keepdims=True)
        return shares
