"""The two yardsticks for learned policies: written rules that answer only what is asked, and chance."""

import numpy as np

from dialoop.core.protocols import Choice, Floats, Ints, Observation
from dialoop.tasks.slots import features as f
from dialoop.tasks.slots import menu


class WrittenRules:
    """`careful` reads the user's words back before it books or answers, which pays where it can mishear them."""

    memory_size = 0

    def __init__(self, careful: bool = False) -> None:
        self._careful = careful

    def decide(self, observation: Observation, memory: Floats) -> Choice:
        action = self.choose(observation)
        preferences = np.eye(len(menu.ACTIONS), dtype=np.float32)[action]
        return Choice(action, np.ones(len(action), np.float32), memory, preferences)

    def choose(self, observation: Observation) -> Ints:
        on, mask = observation.features[:, f.EMBEDDED :].T > 0, observation.mask
        # A row that is recommended shows its own faults, so only the others need their constraints read back.
        unchecked = self._careful & ~on[f.CONFIRMED] & (on[f.TO_BOOK] | on[f.OWING] & ~on[f.OFFERS])
        rules = [
            (on[f.LEAVING], menu.BYE),
            (on[f.NO_MATCH], menu.NO_MATCH),
            (on[f.LACKS_REQUIRED], menu.ASK_REQUIRED),
            (on[f.UNCONSTRAINED] & ~on[f.OWING], menu.NARROW),
            (on[f.TO_OFFER], menu.RECOMMEND),
            (on[f.LACKS_DETAILS], menu.ASK_DETAILS),
            (unchecked, menu.CONFIRM),
            (on[f.HAGGLING], menu.CONCEDE),
            (on[f.TO_BOOK], menu.BOOK),
            (on[f.OWING], menu.ANSWER),
            (~on[f.CONFIRMED] & ~on[f.BOOKED] & ~on[f.TOLD], menu.CONFIRM),
        ]
        move = np.select([when & mask[:, move] for when, move in rules], [move for _, move in rules], menu.ASK_MORE)
        return np.where(on[f.OWING] & (move < menu.ANSWER), move + menu.ANSWER_AND, move)


class RandomPolicy:
    """Uniform over the legal actions."""

    memory_size = 0

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def decide(self, observation: Observation, memory: Floats) -> Choice:
        mask = observation.mask
        preferences = (mask / mask.sum(1, keepdims=True)).astype(np.float32)
        return Choice((self._rng.random(mask.shape) * mask).argmax(1), preferences.max(1), memory, preferences)
