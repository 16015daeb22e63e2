"""The Q-learners of the logs task: the published DQN and Double DQN, the same on the data's support, and CQL."""

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor

from dialoop.core.protocols import Floats
from dialoop.core.settings.offline import Learner, OfflineSettings
from dialoop.learning.offline.descent import Curve, Keeper, Schedule, descend
from dialoop.learning.offline.dqn import Batch, Objective, dqn_loss
from dialoop.policies.recurrent import RecurrentPolicy
from dialoop.policies.values import ValuePolicy
from dialoop.tasks.logs.codebook import PHASE_SIZE
from dialoop.tasks.logs.episodes import Episodes
from dialoop.tasks.logs.task import LogTask
from dialoop.tasks.logs.tracker import CUES, ENTRY

_GAMMA = 0.98
_MEMBERS = 4
_BACKUPS = 25  # the target network is renewed at least so often, or an outcome would not reach the first turns


def task_for(learner: Learner, task: LogTask) -> LogTask:
    """The published learners may pick any action that the rules allow."""
    return task.limited_to(0) if learner in ("dqn", "double_dqn") else task


def learn_values(
    learner: Learner,
    task: LogTask,
    episodes: Episodes,
    settings: OfflineSettings,
    seed: int,
    keeper: Keeper | None = None,
) -> tuple[ValuePolicy, Curve]:
    torch.manual_seed(seed)
    task, spaces, layout = task_for(learner, task), task.spaces, task.tracker.layout
    mask = task.observe(episodes.features).mask
    discount = _GAMMA * ~(episodes.last | mask[episodes.following, -1])  # a hand-off earns nothing
    costs = task.costs / episodes.span
    reward = episodes.outcome - costs[episodes.action]
    low, high = -task.terms.horizon * max(costs.max(), 0), 1 - task.terms.horizon * min(costs.min(), 0)
    updates = min(settings.updates, 200 + len(episodes) // 96)
    if learner == "cql":
        network = ValuePolicy(spaces.features, spaces.actions, members=_MEMBERS, code=PHASE_SIZE, cues=CUES)
        objective = Objective(conservatism=settings.conservatism, bounds=(low, high))
    else:
        window = (layout.window.start, layout.window.stop, ENTRY)
        network = RecurrentPolicy(spaces.features, spaces.actions, window, code=PHASE_SIZE, cues=CUES)
        potential = settings.shaping * _promise(episodes)
        reward = reward + discount * potential[episodes.following] - potential
        bounds = (low - settings.shaping, high) if task.terms.support else Objective.bounds
        objective = Objective(double=learner.endswith("double_dqn"), theta=settings.theta, bounds=bounds)
    network.codes.copy_(task.tracker.codes)
    features, following = torch.from_numpy(episodes.features), torch.from_numpy(episodes.following)
    columns = (torch.from_numpy(episodes.action), torch.tensor(reward).float(), torch.tensor(discount).float())
    masks = torch.from_numpy(mask)

    def loss(online: ValuePolicy, target: ValuePolicy, rows: Tensor) -> Tensor:
        after = following[rows]
        batch = Batch._make((features[rows], *(column[rows] for column in columns), features[after], masks[after]))
        return dqn_loss(online, target, batch, objective)

    return descend(
        network,
        loss,
        len(episodes),
        Schedule(updates, averaging=max(Schedule.averaging, _BACKUPS / updates)),
        seed,
        keeper=keeper,
    )


def _promise(episodes: Episodes) -> Floats:
    """How well the logged conversations ended from each state. As a potential, it changes no optimal policy."""
    outcomes = episodes.outcome[episodes.last][episodes.dialogue]
    return np.asarray(Ridge(alpha=100).fit(episodes.features, outcomes).predict(episodes.features).clip(0, 1))
