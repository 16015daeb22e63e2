"""The one state function of the logs task: a batched fold over what both sides said.

A state is its feature vector, so log replay, the customer model and the server share every line of it.
"""

from dataclasses import dataclass

import numpy as np
import torch

from dialoop.core.protocols import Flags, Floats, Ints, Spaces
from dialoop.tasks.logs.belief import BELIEF_SIZE, Belief
from dialoop.tasks.logs.codebook import CONTENT_SIZE, PHASE_SIZE
from dialoop.tasks.logs.rapport import Rapport, Situation
from dialoop.tasks.logs.utterances import SILENCE, SLOTS, Utterances

WINDOW = 3  # recent exchanges
CUES = 2  # the blocks at the end of the state that hold a number for each action
GIST = 16  # the leading content columns that the window keeps of each message
ENTRY = PHASE_SIZE + GIST  # of the window: the action, then the reply
CONTENT_SCALE = 2.0  # gives embeddings about the weight of one-hot columns
_REPLY_WEIGHT = 0.35  # a phase is mostly what the agent last did
_FADING = 0.95
_RAPPORT_SCALE = 0.5
_LIKENESS = 8  # the power of two actions' cosine by which saying one counts as saying the other
_STAGES = np.arange(8, dtype=np.float32) / 8 + 1e-3


class Layout:
    """Where each part of the state lies among the features.

    Mining splits one speech act over several clusters. Their phases lie close together, so the columns that hold phases
    let a learner pool them, while the columns of counts still tell them apart.
    """

    def __init__(self, actions: int, intents: int) -> None:
        self._width = 0
        self.said = self._next(PHASE_SIZE)  # the agent's last message, free of topic
        self.heard = self._next(PHASE_SIZE)  # and the reply to it
        phase_features = self._width
        self.all_said, self.all_heard = self._next(PHASE_SIZE), self._next(PHASE_SIZE)  # fading sums of phases
        self.window = self._next(WINDOW * ENTRY)  # oldest first
        self.action, self.intents = self._next(actions), self._next(intents)  # one-hot, and log(1 + count)
        self.slots, self.novel, self.stages = self._next(SLOTS), self._next(1), self._next(len(_STAGES))
        self.summary = slice(self._width, None)  # the rest is enough for a model that has few conversations to fit
        self.intent, self.uses = self._next(intents), self._next(actions)  # as above
        self.opening, self.progress, self.belief = self._next(CONTENT_SIZE), self._next(1), self._next(BELIEF_SIZE)
        self.rapport = self._next(1)
        self.gains, self.chances = self._next(actions), self._next(actions)  # each action's: of rapport, and of winning
        self.standing = np.r_[self.all_heard, self.intent, self.intents, self.stages]
        self.belief_inputs = actions + intents + 2 * (PHASE_SIZE + CONTENT_SIZE)
        self.spaces = Spaces(self._width, phase_features, actions + 1)

    def _next(self, width: int) -> slice:
        self._width += width
        return slice(self._width - width, self._width)


@dataclass(frozen=True)
class Tracker:
    """The menu's actions are numbered from 0, and the hand-off comes after them."""

    layout: Layout
    action_phases: Floats  # [actions, PHASE_SIZE]
    belief: Belief | None  # None while it is yet to be learned
    rapport: Rapport | None  # likewise
    horizon: int  # the turn at which `progress` reaches 1

    @property
    def codes(self) -> torch.Tensor:
        """What each action is like, [actions + 1, PHASE_SIZE], with zeros for the hand-off."""
        return torch.from_numpy(np.pad(self.action_phases, ((0, 1), (0, 0))))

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
        state[:, at.all_heard] = _FADING * state[:, at.all_heard] + heard.phase
        state[:, at.window.stop - GIST : at.window.stop] = content[:, :GIST]
        if self.belief:
            inputs, summary = torch.from_numpy(self.belief_inputs(state, heard)), torch.from_numpy(state[:, at.belief])
            with torch.inference_mode():
                state[:, at.belief] = self.belief(inputs[None], summary)[0].numpy()
        if self.rapport:
            with torch.inference_mode():
                every = torch.arange(len(self.action_phases)).expand(len(state), -1)
                odds, gains = self.rapport(self.situation(state), every)
                state[:, at.chances] = (
                    (odds + torch.from_numpy(state[:, at.rapport]) / _RAPPORT_SCALE).sigmoid().numpy()
                )
                state[:, at.gains] = gains.numpy()
        return state

    def say(self, before: Floats, action: Ints) -> Floats:
        """An action that is not on the menu takes a turn and leaves no other trace."""
        at, state = self.layout, before.copy()
        rows = np.flatnonzero((action >= 0) & (action < len(self.action_phases)))
        state[:, : at.heard.stop] = 0
        state[rows, at.said] = self.action_phases[action[rows]]
        state[:, at.progress] = np.minimum(state[:, at.progress] + 1 / self.horizon, 1)
        state[:, at.stages] = state[:, at.progress] > _STAGES
        state[rows, at.rapport.start] += _RAPPORT_SCALE * state[rows, at.gains.start + action[rows]]
        _count(state, rows, at.uses.start + action[rows])
        state[:, at.action] = 0
        state[rows, at.action.start + action[rows]] = 1
        state[:, at.all_said] = _FADING * state[:, at.all_said] + state[:, at.said]
        newest = np.pad(state[:, at.said], ((0, 0), (0, GIST)))
        state[:, at.window] = np.concatenate([before[:, at.window][:, ENTRY:], newest], 1)
        return state

    def belief_inputs(self, state: Floats, heard: Utterances) -> Floats:
        """The last exchange, from a state that has heard it."""
        at, content = self.layout, heard.content * np.float32(CONTENT_SCALE)
        parts = [
            state[:, at.action],
            state[:, at.said],
            state[:, at.intent],
            heard.phase,
            content,
            state[:, at.opening],
        ]
        return np.concatenate(parts, 1, dtype=np.float32)

    def situation(self, state: Floats) -> Situation:
        at, likeness = self.layout, (self.action_phases @ self.action_phases.T).clip(min=0) ** _LIKENESS
        said = np.minimum(self.uses(state) @ likeness, 1)
        parts = (state[:, at.opening], state[:, at.heard] / np.float32(_REPLY_WEIGHT), said, state[:, at.standing])
        return Situation(*(torch.from_numpy(np.ascontiguousarray(part)) for part in parts))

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
