"""The batched simulator: users, the tracker and the features in one compiled loop."""

from typing import Any

import numpy as np

from dialoop.core.protocols import Flags, Floats, Ints, Observation, Transition
from dialoop.core.settings.method import SimulatorSettings
from dialoop.simulators.slots.hearing import ANNOYANCE_COST, hear, satisfied
from dialoop.simulators.slots.speaking import garble, speak
from dialoop.simulators.slots.user import NOBODY, USER, cared_for, chance, draw_habits
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.acts import ACTS, size
from dialoop.tasks.slots.batch import Records, View, observe
from dialoop.tasks.slots.database import Database
from dialoop.tasks.slots.features import SPACES, embed
from dialoop.tasks.slots.kernel import Record, kernel, routine
from dialoop.tasks.slots.tracker import BLANK, STATE, hear_agent, hear_user

VERSION = 1  # moves whenever users behave differently; results of different versions are not comparable
TURN_COST, NO_GOODBYE_COST = 0.02, 0.1
OUTCOME = np.dtype([(name, "f4") for name in ("success", "turns", "acts", "told", "told_wanted")], align=True)
_RESET = -1  # in place of an action


class SlotEnvironment:
    """Dialogue i of a new batch has goal i and its own random stream, whatever the policy does."""

    spaces = SPACES

    def __init__(
        self, db: Database, embeddings: Floats, goals: Records, settings: SimulatorSettings, size: int, seed: int
    ) -> None:
        self._db, self._embeddings, self._goals, self._seed = db, embeddings, goals, seed
        self._limits = (float(settings.misunderstanding), float(settings.patience), settings.max_turns)
        self._users, self._states, self._view = np.zeros(size, USER), np.zeros(size, STATE), View.empty(size)
        self.user_acts, self.agent_acts = np.zeros(size, ACTS), np.zeros(size, ACTS)  # the latest, as the bot heard
        self.outcomes = np.zeros(size, OUTCOME)  # of each place's last finished dialogue

    def reset(self, seed: int | None = None) -> Observation:
        size = len(self._users)
        rng = np.random.default_rng(self._seed if seed is None else seed)
        self._users["random"] = rng.integers(1 << 64, size=size, dtype=np.uint64)
        self._users["goal"] = np.arange(size) % len(self._goals)
        return self._advance(np.full(size, _RESET)).observation

    def step(self, actions: Ints) -> Transition:
        actions = np.ascontiguousarray(actions, np.int64)
        in_range = actions.shape == self._users.shape and actions.min() >= 0 and actions.max() < SPACES.actions
        if not in_range or not self._view.mask[np.arange(len(actions)), actions].all():
            raise ValueError("each dialogue needs one action that its mask allows")
        return self._advance(actions)

    def answer(self, states: Records, actions: Ints, replies: Records) -> Transition:
        """As `step`, for a bot that keeps states of its own. `replies` are its acts as the users made them out."""
        self._states[:], self.agent_acts[:] = states, replies
        return self._advance(actions, worded=True)

    def _advance(self, actions: Ints, worded: bool = False) -> Transition:
        reward, done = np.zeros(len(actions), np.float32), np.zeros(len(actions), bool)
        arrays = (self._users, self._states, self.user_acts, self.agent_acts, self.outcomes, NOBODY, BLANK)
        _advance(arrays, self._goals, self._db, self._limits, actions, worded, self._view, reward, done)
        features = embed(self._view.tracked, self._view.keys, self._embeddings)
        return Transition(Observation(features, self._view.mask.copy()), reward, done, self.outcomes["success"] * done)


@kernel
def _advance(
    arrays: Any,
    goals: Records,
    db: Database,
    limits: tuple[float, float, int],
    actions: Ints,
    worded: bool,
    view: View,
    reward: Floats,
    done: Flags,
) -> None:
    users, states, user_acts, agent_acts, outcomes, nobody, blank = arrays
    misunderstanding, patience, max_turns = limits
    for row, action in enumerate(actions):
        user, state, reply = users[row], states[row], agent_acts[row]
        if action != _RESET:
            goal = goals[user.goal]
            leaving = user.part == goal.parts
            if not worded:
                menu.ground(state, db, action, reply)
            reward[row] = -TURN_COST - hear(user, goal, reply, state, db)
            hear_agent(state, reply, db)
            done[row] = leaving or action == menu.BYE or user.failed or user.patience <= 0 or user.turns >= max_turns
            if done[row]:
                _record(user, goal, state, db, outcomes[row])
                if outcomes[row].success:
                    reward[row] += 1 if action == menu.BYE else 1 - NO_GOODBYE_COST
                else:  # a failure pays for the turns and patience that it left, so that giving up early gains nothing
                    reward[row] -= TURN_COST * (max_turns - user.turns) + ANNOYANCE_COST * max(user.patience, 0)
                user.goal = int(chance(user) * len(goals))
        if action == _RESET or done[row]:
            stream, number = user.random, user.goal
            users[row], states[row] = nobody[0], blank[0]
            user.random, user.goal = stream, number
            draw_habits(user, patience)
        speak(user, goals[user.goal], db, user_acts[row])
        garble(user, db, misunderstanding, user_acts[row])
        hear_user(state, user_acts[row], db)
        observe(state, db, view, row)


@routine
def _record(user: Record, goal: Record, state: Record, db: Database, outcome: Record) -> None:
    outcome.success, outcome.turns, outcome.acts = satisfied(user, goal, state, db), user.turns, user.acts
    outcome.told = outcome.told_wanted = 0
    for part in range(goal.parts):  # repeating the user's own constraint counts neither for nor against precision
        wanted = size(user.heard[part] & goal.asks[part])
        outcome.told_wanted += wanted
        outcome.told += wanted + size(user.heard[part] & ~goal.asks[part] & ~cared_for(goal.wanted[part]))
