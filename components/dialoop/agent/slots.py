"""The slot-filling bot: acts in, acts and a worded reply out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dialoop.core.dialogue import Act, Deliberation, DialogueState, Message, Reply
from dialoop.core.errors import InputError
from dialoop.core.protocols import Floats, Observation, Policy
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.policies.skills import SkillModel
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.acts import ACTS, MAX_ACTS
from dialoop.tasks.slots.batch import View, listen, look, overhear, phrase
from dialoop.tasks.slots.features import embed
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.tracker import BLANK, STATE
from dialoop.tasks.slots.utterances import EMBEDDINGS
from dialoop.tasks.slots.wording import word
from dialoop.text.redaction import redact

_FIRST = np.zeros(1, np.int64)


class SlotAgent:
    """Its memory is the tracker's record followed by the policy's floats."""

    actions = menu.ACTIONS

    def __init__(self, assets: Path, policy: Policy, skills: SkillModel, preview: bool) -> None:
        self.ontology, self._policy, self._skills = Ontology(Schema.read(assets)), policy, skills
        self.embeddings: Floats = np.load(assets / EMBEDDINGS)
        self._blank = BLANK.tobytes() + np.zeros(policy.memory_size, np.float32).tobytes()

    def consider(self, memories: Sequence[bytes | None], messages: Sequence[Message]) -> list[Deliberation]:
        for message in messages:
            _check(message)
        count, db, remembered = len(messages), self.ontology.db, [memory or self._blank for memory in memories]
        states = np.frombuffer(bytearray().join(memory[: STATE.itemsize] for memory in remembered), STATE)
        held = np.frombuffer(bytearray().join(memory[STATE.itemsize :] for memory in remembered), np.float32)
        rows, view = np.arange(count), View.empty(count)
        listen(states, rows, self.ontology.encode([message.acts for message in messages]), db)
        look(states, rows, db, view)
        features = embed(view.tracked, view.keys, self.embeddings)
        choice = self._policy.decide(Observation(features, view.mask), held.reshape(count, self._policy.memory_size))
        skills, actions, deliberations = self._skills.name(features), choice.action.tolist(), []
        for row, message in enumerate(messages):
            safe = redact(message.text) if message.text else None
            deliberations.append(
                Deliberation(
                    heard=Message(safe.text if safe else "", [self._storable(act) for act in message.acts]),
                    captured=safe.captured if safe else {},
                    state=DialogueState(view.tracked[row], view.keys[row], view.mask[row]),
                    action=actions[row],
                    probability=float(choice.probability[row]),
                    preferences=choice.preferences[row],
                    skill=skills[row],
                    working=(states[row : row + 1].tobytes(), choice.memory[row].tobytes()),
                )
            )
        return deliberations

    def say(self, deliberation: Deliberation, action: int) -> Reply:
        tracked, held = deliberation.working
        state, acts, db = np.frombuffer(bytearray(tracked), STATE), np.zeros(1, ACTS), self.ontology.db
        if action != UNKNOWN_ACTION and deliberation.state.mask[action]:  # another bot's reply may be neither
            phrase(state, _FIRST, np.array([action]), db, acts)
        overhear(state, _FIRST, acts, db)
        said = self.ontology.decode(acts[0])
        name = "" if action == UNKNOWN_ACTION else menu.ACTIONS[action]
        return Reply(word(said, self.ontology.schema), said, name, action == menu.BYE, False, state.tobytes() + held)

    def recognise(self, text: str) -> int | None:
        """Words alone do not show which row or slot a reply stands for, so none is recognised."""
        return None

    def _storable(self, act: Act) -> Act:
        """A value that the schema does not know is free text, which may hold anything."""
        return act if self.ontology.knows(act) else (act[0], act[1], act[2], redact(act[3]).text)


def _check(message: Message) -> None:
    if len(message.acts) > MAX_ACTS:
        raise InputError(f"A turn has at most {MAX_ACTS} acts, and this one has {len(message.acts)}.")
