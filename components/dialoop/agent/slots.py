"""The slot-filling bot: text or acts in, acts and a worded reply out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dialoop.agent.slots_text import FOLDER, Ears, frame, held_acts
from dialoop.core.dialogue import Act, Deliberation, DialogueState, Message, Reply
from dialoop.core.errors import InputError
from dialoop.core.protocols import Flags, Floats, Observation, Policy
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.policies.skills import SkillModel
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.acts import ACTS, MAX_ACTS, NO_SLOT, OTHER
from dialoop.tasks.slots.batch import Records, View, listen, look, overhear, phrase
from dialoop.tasks.slots.features import embed
from dialoop.tasks.slots.generation.voice import Voice
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.tracker import BLANK, STATE
from dialoop.tasks.slots.understanding.lessons import UNKNOWN
from dialoop.tasks.slots.understanding.talk import TALK, Situation, Understood, remember
from dialoop.tasks.slots.utterances import EMBEDDINGS
from dialoop.text.redaction import redact

CLARIFY = "clarify"  # the name of a reply that leaves the dialogue where it was; on the menu it counts as a greeting
_FIRST = np.zeros(1, np.int64)
_POLICY = STATE.itemsize + TALK.itemsize


class SlotAgent:
    """Its memory is the tracker's record, the talk, and the policy's floats. Where a message has acts, they count."""

    actions = menu.ACTIONS

    def __init__(self, assets: Path, policy: Policy, skills: SkillModel, preview: bool) -> None:
        self.ontology, self._policy, self._skills = Ontology(Schema.read(assets)), policy, skills
        self.embeddings: Floats = np.load(assets / EMBEDDINGS)
        self.ears = Ears(assets / FOLDER, self.ontology) if (assets / FOLDER).is_dir() else None
        self._voice = Voice(assets, self.ontology)
        self._blank = BLANK.tobytes() + bytes(TALK.itemsize) + np.zeros(policy.memory_size, np.float32).tobytes()

    def consider(self, memories: Sequence[bytes | None], messages: Sequence[Message]) -> list[Deliberation]:
        for message in messages:
            _check(message)
        count, db, remembered = len(messages), self.ontology.db, [memory or self._blank for memory in memories]
        states, talks = tracked(remembered), [memory[STATE.itemsize : _POLICY] for memory in remembered]
        held = np.frombuffer(bytearray().join(memory[_POLICY:] for memory in remembered), np.float32)
        understood = self._understand(messages, states, talks)
        acts = [understood[row].acts if row in understood else message.acts for row, message in enumerate(messages)]
        rows, view = np.arange(count), View.empty(count)
        listen(states, rows, self.ontology.encode(acts), db)
        look(states, rows, db, view)
        features = embed(view.tracked, view.keys, self.embeddings)
        seen = Observation(features, _steered(view.mask, understood))
        choice = self._policy.decide(seen, held.reshape(count, self._policy.memory_size))
        actions = np.where(seen.mask.sum(1) == 1, seen.mask.argmax(1), choice.action).tolist()
        skills, deliberations = self._skills.name(features), []
        for row, message in enumerate(messages):
            safe = redact(message.text) if message.text else None
            deliberations.append(
                Deliberation(
                    heard=Message(
                        safe.text if safe else "", [self._storable(act, row in understood) for act in acts[row]]
                    ),
                    captured=safe.captured if safe else {},
                    state=DialogueState(view.tracked[row], view.keys[row], seen.mask[row]),
                    action=actions[row],
                    probability=float(choice.probability[row]),
                    preferences=choice.preferences[row],
                    skill=skills[row],
                    working=(states[row].tobytes(), talks[row], choice.memory[row].tobytes(), understood.get(row)),
                )
            )
        return deliberations

    def say(self, deliberation: Deliberation, action: int) -> Reply:
        before, talked, held, understood = deliberation.working
        state, talk = np.frombuffer(bytearray(before), STATE), np.frombuffer(bytearray(talked), TALK)[0]
        situation, acts, db = Situation(self.ontology, state[0], talk), np.zeros(1, ACTS), self.ontology.db
        if understood and action != deliberation.action:  # exploration has put another reply in its place
            understood = Understood(deferred=understood.deferred)
        holds = bool(understood and understood.holds)
        if holds:
            acts = self.ontology.encode([held_acts(understood, situation)])
        elif action != UNKNOWN_ACTION and deliberation.state.mask[action]:  # another bot's reply may be neither
            phrase(state, _FIRST, np.array([action]), db, acts)
        overhear(state, _FIRST, acts, db)
        said = self.ontology.decode(acts[0])
        if said or not holds:
            remember(talk, acts[0])
        talk["guess"]["count"], talk["misses"] = 0, talk["misses"] + 1 if understood and understood.missed else 0
        words = self._voice.word(said, deliberation.skill, deliberation.heard.acts)
        return Reply(
            text=frame(words, said, understood, situation) if understood else words,
            acts=said,
            action=CLARIFY if holds else "" if action == UNKNOWN_ACTION else menu.ACTIONS[action],
            done=action == menu.BYE,
            handoff=bool(understood and understood.handoff),
            memory=state.tobytes() + talk.tobytes() + held,
        )

    def follow(self, deliberation: Deliberation, said: Sequence[Act]) -> bytes:
        """The memory after somebody else's reply, which had these acts."""
        before, _, held, _ = deliberation.working
        state, talk, acts = np.frombuffer(bytearray(before), STATE), np.zeros(1, TALK), self.ontology.encode([said])
        overhear(state, _FIRST, acts, self.ontology.db)
        remember(talk[0], acts[0])
        return bytes(state.tobytes() + talk.tobytes() + held)

    def recognise(self, text: str) -> int | None:
        """Words alone do not show which row or slot a reply stands for, so none is recognised."""
        return None

    def _understand(self, messages: Sequence[Message], states: Records, talks: list[bytes]) -> dict[int, Understood]:
        rows = [row for row, message in enumerate(messages) if not message.acts and message.text.strip()]
        if not rows or self.ears is None:
            return {}
        situations = [Situation(self.ontology, states[row], np.frombuffer(talks[row], TALK)[0]) for row in rows]
        return dict(zip(rows, self.ears.understand([messages[row].text for row in rows], situations), strict=True))

    def _storable(self, act: Act, read: bool) -> Act:
        """Whatever the schema does not know is free text, which may hold anything."""
        coded, (intent, domain, slot, value) = self.ontology.encode_act(*act), act
        if coded is None or (coded[1] < 0 and domain != "general") or (coded[2] == NO_SLOT and slot):
            intent, domain, slot = redact(intent).text, redact(domain).text, redact(slot).text
        if coded and read and coded[3] == OTHER:  # cut out of its sentence, a surname would no longer be recognised
            return intent, domain, slot, UNKNOWN
        return intent, domain, slot, value if self.ontology.knows(act) else redact(value).text


def tracked(memories: Sequence[bytes]) -> Records:
    """The tracker's records in some memories."""
    return np.frombuffer(bytearray().join(memory[: STATE.itemsize] for memory in memories), STATE)


def _steered(mask: Flags, understood: dict[int, Understood]) -> Flags:
    """Where a text calls for one reply, the policy is left no other. Nor may it hang up on a person who is not done."""
    mask = mask.copy() if understood else mask
    for row, each in understood.items():
        moves = [move for move in ((menu.GREET,) if each.holds else each.moves) if mask[row, move]]
        mask[row, menu.BYE] = False
        if moves:
            mask[row] = np.arange(mask.shape[1]) == moves[0]
    return mask


def _check(message: Message) -> None:
    if len(message.acts) > MAX_ACTS:
        raise InputError(f"A turn has at most {MAX_ACTS} acts, and this one has {len(message.acts)}.")
