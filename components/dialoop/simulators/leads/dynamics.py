"""How a customer reacts to an agent's move, for a batch of customers at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialoop.core.protocols import Flags, Ints

Chances = NDArray[np.float64]

# The first five moves answer the five questions, in the same order. The first eight help only once.
Move = IntEnum(
    "Move",
    "quote slots credentials explain privacy ask_job ask_time discount "
    "ask_phone ask_messenger chat upsell goodbye closing other",
    start=0,
)
Reply = IntEnum(
    "Reply", "price when trust how privacy details time pleased neutral annoyed refuse phone messenger leave", start=0
)
QUESTIONS = 5  # also the value of `Customers.question` when none is open
ONE_OFF_MOVES = 8
TRUST_LEVELS = 6
MAX_REQUESTS = 3
REQUESTS = (Move.ask_phone, Move.ask_messenger)
CONTACTS = (Reply.phone, Reply.messenger)


@dataclass(frozen=True)
class Kind:
    """A kind of customer. The opening message gives it away."""

    name: str
    share: float
    taste: Mapping[str, int]  # what a move adds to trust, the first time
    questions: tuple[float, float, float, float, float]  # the chance of each, after a turn that went well
    threshold: float  # the trust at which half of the requests succeed
    leaves: float  # the chance of leaving after a turn that went well
    opens_with: int = QUESTIONS  # the question in the opening message
    messenger: bool = False  # would rather give a messenger id than a number


@dataclass(frozen=True)
class LeadWorld:
    kinds: tuple[Kind, ...]
    habits: Mapping[str, float]  # the logging agents' weight on each move
    attentive: float  # the weight that they add to the answer to an open question
    keen: float = 0.1  # the share of customers who say yes to the first request; their text does not show it
    cue: float = 1.0  # how much likelier the agents are to ask a keen customer
    slope: float = 1.3
    ceiling: float = 0.85  # the best chance that a request has
    irritation: float = 0.14  # the added chance of leaving after a turn that went badly
    turns: int = 8  # the customer is gone after this many replies
    needs: Mapping[str, str] = field(default_factory=dict)  # a move that comes before the one it needs backfires


class Customers(NamedTuple):
    """All of it follows from the messages so far."""

    kind: Ints
    question: Ints
    trust: Ints
    used: Ints  # a bit for each one-off move
    requests: Ints


def opening(world: LeadWorld, kind: Ints) -> Customers:
    question = np.array([each.opens_with for each in world.kinds])[kind]
    return Customers(kind, question, np.ones_like(kind), np.zeros_like(kind), np.zeros_like(kind))


def react(world: LeadWorld, customers: Customers, keen: Flags, move: Ints) -> tuple[Chances, Customers]:
    """The chance of each reply, [batch, replies], and the customers just before they give it."""
    kind, question, trust, used, requests = customers
    bit = np.where(move < ONE_OFF_MOVES, 1 << move, 0)
    fresh, asking, waiting = (bit & ~used) > 0, np.isin(move, REQUESTS), question < QUESTIONS
    answered = waiting & (move == question)
    taste = np.array([[each.taste.get(each_move.name, 0) for each_move in Move] for each in world.kinds])[kind, move]
    needed = np.array([1 << Move[world.needs[each.name]] if each.name in world.needs else 0 for each in Move])[move]
    taste = np.where(needed & ~used, -1, taste)
    gain = np.where(fresh, taste, np.minimum(taste, 0)) + answered - (waiting & ~answered) - (asking & ~waiting)
    irritated = ~answered & (waiting | (taste < 0) | asking | (move == Move.other) | ((bit & used) > 0))
    after = Customers(
        kind,
        np.where(answered, QUESTIONS, question),
        np.clip(trust + gain, 0, TRUST_LEVELS - 1),
        used | bit,
        np.minimum(requests + asking, MAX_REQUESTS),
    )

    chances = np.zeros((len(move), len(Reply)))
    unasked = (after.used[:, None] >> np.arange(QUESTIONS)) & 1 == 0
    chances[:, :QUESTIONS] = np.array([each.questions for each in world.kinds])[kind] * unasked
    chances[asking, :QUESTIONS] = 0.4 * unasked[asking] * (np.arange(QUESTIONS) == Reply.privacy)
    chances[waiting & ~answered, :QUESTIONS] = np.eye(QUESTIONS)[question[waiting & ~answered]]
    remark = np.select(
        [asking, irritated, move == Move.ask_job, move == Move.ask_time, gain > 0],
        [Reply.refuse, Reply.annoyed, Reply.details, Reply.time, Reply.pleased],
        Reply.neutral,
    )
    chances[np.arange(len(move)), remark] = 1 - chances.sum(1)

    leaves = np.array([each.leaves for each in world.kinds])[kind] + world.irritation * irritated
    leaves = np.where((move == Move.goodbye) | (move == Move.closing), 1.0, leaves)
    gives = asking * _willingness(world, customers, keen, move)
    chances *= ((1 - gives) * (1 - leaves))[:, None]
    chances[:, Reply.leave] = (1 - gives) * leaves
    chances[:, Reply.phone] = gives * (move == Move.ask_phone)
    chances[:, Reply.messenger] = gives * (move == Move.ask_messenger)
    return chances, after


def hear(customers: Customers, reply: Ints) -> Customers:
    return customers._replace(question=np.where(reply < QUESTIONS, reply, customers.question))


def habits(world: LeadWorld, customers: Customers, keen: Flags) -> Chances:
    """The logging agents' chance of each move, [batch, moves]."""
    weights = np.tile([world.habits.get(move.name, 0.0) for move in Move], (len(keen), 1))
    weights[:, :QUESTIONS] += world.attentive * (customers.question[:, None] == np.arange(QUESTIONS))
    weights[:, :ONE_OFF_MOVES] *= np.where((customers.used[:, None] >> np.arange(ONE_OFF_MOVES)) & 1, 0.15, 1.0)
    eagerness = (1 + 0.3 * np.bitwise_count(customers.used)) * np.where(keen, world.cue, 1.0)
    weights[:, REQUESTS] *= (eagerness * (customers.requests < MAX_REQUESTS))[:, None]
    weights[:, Move.goodbye] *= customers.requests
    chances: Chances = weights / weights.sum(1, keepdims=True)
    return chances


def _willingness(world: LeadWorld, customers: Customers, keen: Flags, move: Ints) -> Chances:
    threshold = np.array([each.threshold for each in world.kinds])[customers.kind]
    channel = np.array([each.messenger for each in world.kinds])[customers.kind] == (move == Move.ask_messenger)
    chance = world.ceiling / (1 + np.exp(world.slope * (threshold - customers.trust)))
    chance *= np.where(channel, 1.0, 0.55) * np.where(customers.question < QUESTIONS, 0.4, 1.0)
    return np.where(keen, 1.0, chance * (customers.requests < MAX_REQUESTS))
