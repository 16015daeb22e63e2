"""Makes a corpus for a task that has none, by letting a flawed agent talk to the simulated users."""

import random
from typing import Any

import numpy as np

from dialoop.core.protocols import Choice, Floats, Observation
from dialoop.core.records import Corpus, assign_splits
from dialoop.core.settings.method import SimulatorSettings
from dialoop.simulators.slots.environment import SlotEnvironment
from dialoop.simulators.slots.episodes import play
from dialoop.simulators.slots.goals import describe_goal, draw_goals
from dialoop.simulators.slots.spoken.phrasing import Phrasing
from dialoop.tasks.slots import features as f
from dialoop.tasks.slots import menu, utterances
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.rules import RandomPolicy, WrittenRules
from dialoop.tasks.slots.schema import MAX_SLOTS
from dialoop.tasks.slots.wording import word

_BATCH = 5000


class NoisyAgent:
    """The written rules, with the bad habits of a hurried support team and some plain slips."""

    memory_size = 0

    def __init__(self, seed: int) -> None:
        self._rng, self._slips = np.random.default_rng([seed, 1]), RandomPolicy(seed)

    def decide(self, observation: Observation, memory: Floats) -> Choice:
        choice, tracked, mask = (
            WrittenRules().decide(observation, memory),
            observation.features[:, f.EMBEDDED :],
            observation.mask,
        )
        action, rows = choice.action, np.arange(len(mask))
        first_question = menu.INFORM + tracked[:, f.PENDING : f.PENDING + MAX_SLOTS].argmax(1)
        habits = [
            (0.6, (action == menu.ANSWER) & (tracked[:, f.QUESTIONS] > 0.5), first_question),  # misses a question
            (0.15, action == menu.ANSWER, menu.DESCRIBE),  # pastes the whole record
            (0.6, (action == menu.CONCEDE) & (tracked[:, f.CONCEDED] > 0), menu.BOOK),  # closes on a refused offer
            (0.35, action == menu.ASK_DETAILS, menu.BOOK),  # books without the details
            (0.12, True, self._slips.decide(observation, memory).action),
        ]
        for rate, when, instead in habits:
            action = np.where(when & (self._rng.random(len(mask)) < rate) & mask[rows, instead], instead, action)
        return choice._replace(action=action)


def generate_logs(ontology: Ontology, settings: SimulatorSettings, count: int, seed: int) -> Corpus:
    goals, phrasing = draw_goals(ontology, [], settings, count, seed), Phrasing(ontology, random.Random(seed))
    unseen = np.zeros((len(utterances.renderings()), utterances.WIDTH), np.float32)  # the rules read no embedding
    ids = [f"dialogue-{number:07}" for number in range(count)]
    conversations: list[dict[str, Any]] = []
    turns: list[dict[str, Any]] = []
    for first in range(0, count, _BATCH):
        batch = goals[first : first + _BATCH]
        environment = SlotEnvironment(ontology.db, unseen, batch, settings, len(batch), seed + first)
        outcomes, exchanges = play(environment, NoisyAgent(seed + first), keep=len(batch))
        for row, (goal, outcome) in enumerate(zip(batch, outcomes, strict=True)):
            name, domain = ids[first + row], ""
            conversations.append(
                {"conversation_id": name, "outcome": float(outcome["success"]), "goal": describe_goal(goal, ontology)}
            )
            for number, exchange in enumerate(exchanges[: int(outcome["turns"])]):
                heard, said = ontology.decode(exchange.user[row]), ontology.decode(exchange.agent[row])
                texts, domain = (phrasing.say(heard, domain), word(said, ontology)), heard[-1][1]
                for side, (speaker, acts) in enumerate((("user", heard), ("agent", said))):
                    turn = {"turn": 2 * number + side, "speaker": speaker, "text": texts[side]}
                    turns.append({"conversation_id": name, **turn, "acts": [list(act) for act in acts]})
    for conversation, split in zip(conversations, assign_splits(ids), strict=True):
        conversation |= {"split": split, "source": "simulated"}
    return Corpus.from_rows(conversations, turns)
