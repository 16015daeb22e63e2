"""A world's true conversion rates, by backward induction over every state that a customer can be in."""

import numpy as np

from dialoop.core.protocols import Ints
from dialoop.simulators.leads.dynamics import (
    CONTACTS,
    MAX_REQUESTS,
    ONE_OFF_MOVES,
    QUESTIONS,
    REQUESTS,
    TRUST_LEVELS,
    Chances,
    Customers,
    LeadWorld,
    Move,
    Reply,
    habits,
    opening,
    react,
)


def logged_value(world: LeadWorld) -> float:
    """The logging agents' conversion rate."""
    grid, total = _Grid(world), 0.0
    for keen, share in ((True, world.keen), (False, 1 - world.keen)):
        moves = _Moves(grid, keen)
        chances, value = habits(world, grid.customers, np.full(grid.size, keen)), np.zeros(grid.size)
        for _ in range(world.turns):
            value = (chances * moves.worth(value)).sum(1)
        total += share * grid.at_opening(value)
    return total


def best_value(world: LeadWorld) -> float:
    """The most that a bot can convert from the text alone, with at most three requests for a contact."""
    return _Grid(world).at_opening(_best_worths(world)[0].max(1))


def best_moves(world: LeadWorld) -> Ints:
    """The best move, indexed by the turn and then by the fields of `Customers`."""
    return np.stack([worth.argmax(1).reshape(_Grid(world).shape) for worth in _best_worths(world)])


def _best_worths(world: LeadWorld) -> list[Chances]:
    # Being keen shows only at the first request, which a keen customer always grants; so no belief need be tracked.
    grid = _Grid(world)
    moves, requests = _Moves(grid, keen=False), grid.customers.requests[:, None]
    value, worths = np.zeros(grid.size), []
    for _ in range(world.turns):
        worth = moves.worth(value)
        asking = worth[:, REQUESTS] + world.keen * (requests == 0) * (1 - worth[:, REQUESTS])
        worth[:, REQUESTS] = np.where(requests < MAX_REQUESTS, asking, -1)
        value = worth.max(1)
        worths.append(worth)
    return worths[::-1]


class _Grid:
    def __init__(self, world: LeadWorld) -> None:
        self.world = world
        self.shape = (len(world.kinds), QUESTIONS + 1, TRUST_LEVELS, 2**ONE_OFF_MOVES, MAX_REQUESTS + 1)
        self.customers = Customers(*np.indices(self.shape).reshape(len(self.shape), -1))
        self.size = len(self.customers.kind)

    def index(self, customers: Customers) -> Ints:
        return np.asarray(np.ravel_multi_index(customers, self.shape))

    def at_opening(self, value: Chances) -> float:
        starts = self.index(opening(self.world, np.arange(len(self.world.kinds))))
        return float(value[starts] @ [kind.share for kind in self.world.kinds])


class _Moves:
    """What each move leads to, from every state."""

    def __init__(self, grid: _Grid, keen: bool) -> None:
        self._outcomes = []
        for move in Move:
            chances, after = react(grid.world, grid.customers, np.full(grid.size, keen), np.full(grid.size, move))
            questions = [after._replace(question=np.full(grid.size, question)) for question in range(QUESTIONS)]
            targets = np.stack([grid.index(customers) for customers in (*questions, after)], 1)
            remarks = chances[:, QUESTIONS : Reply.phone].sum(1)
            self._outcomes.append((chances[:, CONTACTS].sum(1), np.c_[chances[:, :QUESTIONS], remarks], targets))

    def worth(self, next_value: Chances) -> Chances:
        """[states, moves]."""
        worths = [wins + np.einsum("sr,sr->s", goes_on, next_value[to]) for wins, goes_on, to in self._outcomes]
        return np.stack(worths, 1)
