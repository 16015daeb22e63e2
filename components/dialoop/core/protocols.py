"""What trainers and evaluators know of a task: menus, policies and batched environments."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Progress = Callable[[int, int], None]  # (done, total)


@dataclass(frozen=True)
class Spaces:
    """The sizes that a policy is built for."""

    features: int
    phase_features: int  # the first columns of the features: free of topic, and all that skill discovery sees
    actions: int


class Observation(NamedTuple):
    features: Floats  # [batch, features]
    mask: Flags  # [batch, actions]; at least one entry of each row is legal


class Transition(NamedTuple):
    """The result of one turn. Where a dialogue ended, `observation` already opens the next one."""

    observation: Observation
    reward: Floats  # [batch]
    done: Flags  # [batch]; a turn limit is part of the task and of the state, so no end is a truncation
    success: Floats  # [batch]; the outcome where done, else 0


class Environment(Protocol):
    """A batch of dialogues that restart by themselves. The arrays that it returns belong to the caller."""

    @property
    def spaces(self) -> Spaces: ...

    def reset(self) -> Observation: ...

    def step(self, actions: Ints) -> Transition: ...


World = Callable[[int, int], Environment]  # (batch size, seed)


class Choice(NamedTuple):
    action: Ints  # [batch]
    probability: Floats  # [batch]; of having picked that action, so 1 for a greedy pick
    memory: Floats  # [batch, memory_size]
    preferences: Floats  # [batch, actions]; sums to 1 over the legal actions


class Policy(Protocol):
    """Picks from a menu. Memory is all zeros when a dialogue starts."""

    @property
    def memory_size(self) -> int: ...

    def decide(self, observation: Observation, memory: Floats) -> Choice: ...
