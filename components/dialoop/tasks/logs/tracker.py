"""The one state function of the logs task: a batched fold over what both sides said.

A state is its feature vector, so log replay, the customer model and the server share every line of it.
"""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch

from dialoop.core.protocols import Flags, Floats, Ints, Spaces
from dialoop.tasks.logs.belief import Belief, exchange
from dialoop.tasks.logs.codebook import CONTENT_SIZE, PHASE_SIZE
from dialoop.tasks.logs.utterances import SILENCE, SLOTS, Utterances

WINDOW = 3  # recent exchanges
GIST = 16  # the leading content columns that the window keeps of each message
CONTENT_SCALE = 2.0  # gives embeddings about the weight of one-hot columns
_REPLY_WEIGHT = 0.35  # a phase is mostly what the agent last did
_STAGES = np.arange(8, dtype=np.float32) / 8 + 1e-3


class Layout:
    """Where each part of the state lies among the features."""

    def __init__(self, actions: int, intents: int, belief: int) -> None:
        self.entry = actions + GIST  # an entry of the window: the action, then the gist of the reply
        widths = (PHASE_SIZE, PHASE_SIZE, 1, len(_STAGES), 1, SLOTS, CONTENT_SIZE)
        widths += (intents, intents, actions, WINDOW * self.entry, belief)
        ends = list(accumulate(widths))
        (
            self.said,  # topic-free, like `heard`
            self.heard,
            self.progress,
            self.stages,
            self.novel,
            self.slots,
            self.opening,
            self.intent,
            self.intents,  # log(1 + count), like `uses`
            self.uses,
            self.window,  # oldest first
            self.belief,
        ) = (slice(end - width, end) for end, width in zip(ends, widths, strict=True))
        self.newest_action = slice(self.window.stop - self.entry, self.window.stop - GIST)
        self.newest_gist = slice(self.window.stop - GIST, self.window.stop)
        self.spaces = Spaces(features=ends[-1], phase_features=self.heard.stop, actions=actions + 1)


@dataclass(frozen=True)
class Tracker:
    """The menu's actions are numbered from 0, and the hand-off comes after them."""

    layout: Layout
    action_phases: Floats  # [actions, PHASE_SIZE]
    belief: Belief
    horizon: int  # the turn at which `progress` reaches 1

    def start(self, batch: int) -> Floats:
        return np.zeros((batch, self.layout.spaces.features), np.float32)

    def hear(self, before: Floats, heard: Utterances) -> Floats:
        at, state, rows = self.layout, before.copy(), np.arange(len(before))
        content = heard.content * np.float32(CONTENT_SCALE)
        opens = ~state[:, at.intents][:, SILENCE + 1 :].any(1)
        state[opens, at.opening] = content[opens]
        state[:, at.heard] = heard.phase * _REPLY_WEIGHT
        state[:, at.novel] = heard.novel[:, None]
        state[:, at.slots] = np.maximum(state[:, at.slots], heard.slots)
        state[:, at.intent] = 0
        state[rows, at.intent.start + heard.intent] = 1
        _count(state, rows, at.intents.start + heard.intent)
        state[:, at.newest_gist] = content[:, :GIST]
        with torch.inference_mode():
            said, intent = torch.from_numpy(state[:, at.newest_action]), torch.from_numpy(heard.intent)
            inputs = exchange(said, intent, torch.from_numpy(content), at.intent.stop - at.intent.start)
            state[:, at.belief] = self.belief(inputs[None], torch.from_numpy(state[:, at.belief]))[0].numpy()
        return state

    def say(self, before: Floats, action: Ints) -> Floats:
        """An action that is not on the menu takes a turn and leaves no other trace."""
        at, state = self.layout, before.copy()
        rows = np.flatnonzero((action >= 0) & (action < len(self.action_phases)))
        state[:, : at.heard.stop] = 0
        state[rows, at.said] = self.action_phases[action[rows]]
        state[:, at.progress] = np.minimum(state[:, at.progress] + 1 / self.horizon, 1)
        state[:, at.stages] = state[:, at.progress] > _STAGES
        _count(state, rows, at.uses.start + action[rows])
        state[:, at.window.start : at.newest_action.start] = before[:, at.window.start + at.entry : at.window.stop]
        state[:, at.newest_action.start : at.window.stop] = 0
        state[rows, at.newest_action.start + action[rows]] = 1
        return state

    def spoken(self, phases: Floats) -> Floats:
        """The phase features just after the agent's messages. `say` knows only each action's typical phase."""
        features = np.zeros((len(phases), self.layout.spaces.phase_features), np.float32)
        features[:, self.layout.said] = phases
        return features

    def uses(self, state: Floats) -> Floats:
        """How often each action has been said, [batch, actions]."""
        counts: Floats = np.expm1(state[:, self.layout.uses]).round()
        return counts

    def replay(self, heard: Utterances, action: Ints, last: Flags) -> Floats:
        """The state in which each logged reply was given. Rows are in spoken order; `last` ends a conversation."""
        states = self.start(len(action))
        for depth, rows in enumerate(by_depth(last)):
            before = self.say(states[rows - 1], action[rows - 1]) if depth else states[rows]
            states[rows] = self.hear(before, heard.take(rows))
        return states


def by_depth(last: Flags) -> list[Ints]:
    """The rows of every conversation's first reply, then of every second reply, and so on."""
    rows, levels = np.flatnonzero(np.roll(last, 1)), []
    while len(rows):
        levels.append(rows)
        rows = rows[~last[rows]] + 1
    return levels


def _count(state: Floats, rows: Ints, columns: Ints) -> None:
    state[rows, columns] = np.logaddexp(state[rows, columns], 0)  # log(1 + n) -> log(2 + n)
