"""Plays one dialogue for each goal, to its end."""

from typing import NamedTuple

import numpy as np

from dialoop.core.protocols import Floats, Ints, Policy
from dialoop.simulators.slots.environment import OUTCOME, SlotEnvironment
from dialoop.tasks.slots.batch import Records


class Exchange(NamedTuple):
    """One turn of each of the first few dialogues; those that have ended hold rubbish."""

    user: Records
    features: Floats
    action: Ints
    memory: Floats
    agent: Records


def play(environment: SlotEnvironment, policy: Policy, keep: int = 0) -> tuple[Records, list[Exchange]]:
    """[dialogues] of OUTCOME, and the exchanges of the first `keep`."""
    observation, exchanges = environment.reset(), []
    count = len(observation.mask)
    outcomes, going = np.zeros(count, OUTCOME), np.ones(count, bool)
    memory = np.zeros((count, policy.memory_size), np.float32)
    while going.any():
        choice = policy.decide(observation, memory)
        seen = (environment.user_acts, observation.features, choice.action, choice.memory)
        kept = [array[:keep].copy() for array in seen]
        observation, _, done, _ = environment.step(choice.action)
        exchanges.append(Exchange._make((*kept, environment.agent_acts[:keep].copy())))
        outcomes[going & done] = environment.outcomes[going & done]
        going, memory = going & ~done, choice.memory
    return outcomes, exchanges
