"""Two-turn logs with closed-form values, and readings that need no encoder.

A customer wants a price or a date. The right answer pleases them. On the second turn a request converts a pleased
customer with a chance of 0.8; everything else converts with 0.2. A closing line follows each conversion.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from dialoop.core.protocols import Choice
from dialoop.core.records import Corpus, assign_splits
from dialoop.core.settings.project import Settings
from dialoop.evaluation.offpolicy.sample import sample_of
from dialoop.learning.offline.preparation import learn_task, training_episodes
from dialoop.tasks.logs.catalogue import Action, Menu
from dialoop.tasks.logs.codebook import CONTENT_SIZE, PHASE_SIZE, Reading
from dialoop.tasks.logs.exchanges import Exchanges, exchanges_of
from dialoop.tasks.logs.task import LogTask

ACTIONS = ["price", "date", "ask", "chat", "closing"]
PRICE, DATE, ASK, CHAT, CLOSING = range(len(ACTIONS))
INTENTS = ["price?", "date?", "pleased", "cold", "[PHONE]", "done"]
MENU = Menu(
    actions=[Action(id=name, name=name, contact_request=name == "ask") for name in ACTIONS],
    intents=INTENTS,
    prototypes=[],
)
PHASES = np.eye(len(ACTIONS), PHASE_SIZE, dtype=np.float32)
UNIFORM, BEST, WORST = 0.2 + 0.6 / 16, 0.8, 0.2


def corpus_of(dialogues, **columns):
    """A dialogue is a list of intents and actions by name. A name in capitals is said by a person who took over."""
    ids = [f"{number:05}" for number in range(len(dialogues))]
    turns = [
        (name, turn, "user" if text in INTENTS else "human" if text.isupper() else "agent", text)
        for name, dialogue in zip(ids, dialogues, strict=True)
        for turn, text in enumerate(dialogue)
    ]
    conversations = pl.DataFrame({"conversation_id": ids, "split": ["train"] * len(ids), **columns})
    return Corpus.of(conversations, pl.DataFrame(turns, ["conversation_id", "turn", "speaker", "text"], orient="row"))


def reading_of(corpus):
    labels = {name: number for names in (ACTIONS, INTENTS) for number, name in enumerate(names)}
    label = corpus.turns["text"].replace_strict(labels, default=CHAT).to_numpy()
    phase, content = (np.eye(size, dtype=np.float32)[label] for size in (PHASE_SIZE, CONTENT_SIZE))
    return Reading(label, phase, content, np.zeros(len(label), bool))


def toy_corpus(size, *, exploration=1.0, conversion="[PHONE]"):
    """The agents follow a poor script, or at the rate `exploration` pick any action but the closing line."""
    random, dialogues, outcomes = np.random.default_rng(0), [], []
    for want in random.integers(2, size=size):
        first, second = (random.integers(4) if random.random() < exploration else usual for usual in (CHAT, ASK))
        outcomes.append(float(random.random() < (BEST if (first, second) == (want, ASK) else WORST)))
        turns = [INTENTS[want], ACTIONS[first], "pleased" if first == want else "cold", ACTIONS[second]]
        dialogues.append(turns + [conversion, "closing"] * int(outcomes[-1]))
    splits = assign_splits(map(str, range(size)), (0.1, 0.4))
    return corpus_of(dialogues, outcome=outcomes, split=splits, segment=["north", "south"] * (size // 2))


class Toy(NamedTuple):
    task: LogTask
    exchanges: Exchanges
    features: np.ndarray
    conversations: pl.DataFrame

    @classmethod
    def of(cls, corpus):
        exchanges = exchanges_of(corpus, reading_of(corpus), MENU)
        task, features = learn_task(exchanges, MENU, PHASES, Settings(task="logs"))
        return cls(task, exchanges, features, corpus.conversations)

    @property
    def episodes(self):
        return training_episodes(self.exchanges, self.features)

    def sample(self, split="test", replicates=12):
        return sample_of(*self, split, replicates, 0)


class Scripted(NamedTuple):
    """Says what `replies` gives for the customer's last intent."""

    task: LogTask
    replies: tuple[int, ...]
    memory_size: int = 0

    def decide(self, observation, memory):
        intent = observation.features[:, self.task.tracker.layout.intent].argmax(1) - 1
        action = np.array([*self.replies, CHAT, CHAT])[intent]
        return Choice(action, np.ones(len(action)), memory, np.eye(len(ACTIONS) + 1)[action])


BEST_REPLIES, WORST_REPLIES = (PRICE, DATE, ASK, ASK), (CHAT, CHAT, CHAT, DATE)


def says(toy, policy):
    """What the policy replies to each of the two openings, and to a pleased customer."""
    episodes = toy.episodes
    rows = [np.flatnonzero(episodes.heard.intent == intent)[0] for intent in (1, 2, 3)]
    memory = np.zeros((len(rows), policy.memory_size), np.float32)
    return tuple(policy.decide(toy.task.observe(episodes.features[rows]), memory).action)
