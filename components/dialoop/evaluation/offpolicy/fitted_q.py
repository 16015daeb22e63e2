"""Fitted Q evaluation, and the doubly robust estimate that corrects it with importance weights."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dialoop.core.protocols import Floats, Ints
from dialoop.evaluation.offpolicy.sample import Sample
from dialoop.learning.offline.descent import Schedule, descend
from dialoop.learning.offline.dqn import at
from dialoop.policies.values import ValuePolicy
from dialoop.tasks.logs.codebook import PHASE_SIZE
from dialoop.tasks.logs.tracker import CUES, by_depth

_CHUNK = 8192
_BACKUPS = 25  # about how often the target network is renewed, and so how far back an outcome can travel


class FittedQ(NamedTuple):
    """[replicates, rows] each."""

    logged: Floats  # the value of the logged action, if the policy takes over after it
    chosen: Floats  # the value of the policy's own action


def fit_q(sample: Sample, choices: Ints, seed: int) -> FittedQ:
    episodes, spaces = sample.episodes, sample.task.spaces
    summary = np.ascontiguousarray(episodes.features[:, sample.task.tracker.layout.summary])
    features, action, chosen, outcome, following, weights, speaks, goes_on = map(
        torch.from_numpy,
        (
            *(summary, episodes.action, choices, episodes.outcome, episodes.following, sample.row_weights),
            *(choices != spaces.actions - 1, ~episodes.last),
        ),
    )

    def worth(network: ValuePolicy, rows: Tensor) -> Tensor:
        return at(network(features[rows])[0], chosen[rows]).clamp(0, 1) * speaks[rows]

    def loss(online: ValuePolicy, target: ValuePolicy, rows: Tensor) -> Tensor:
        goal = outcome[rows] + goes_on[rows] * worth(target, following[rows])
        return ((at(online(features[rows])[0], action[rows]) - goal).square() * weights[:, rows]).mean()

    torch.manual_seed(seed)
    network = ValuePolicy(summary.shape[1], spaces.actions, hidden=32, members=len(weights), code=PHASE_SIZE, cues=CUES)
    network.codes.copy_(sample.task.tracker.codes)
    updates = int(np.clip(len(episodes) / 32, 200, 1500))
    schedule = Schedule(updates, batch=128, rate=2e-3, decay=1, averaging=_BACKUPS / updates)
    network, _ = descend(network, loss, len(episodes), schedule, seed)
    with torch.no_grad():
        chunks = torch.arange(len(episodes)).split(_CHUNK)
        logged = torch.cat([at(network(features[rows])[0], action[rows]).clamp(0, 1) for rows in chunks], 1)
        return FittedQ(logged.numpy(), torch.cat([worth(network, rows) for rows in chunks], 1).numpy())


def out_of_bag(sample: Sample, fitted: FittedQ) -> FittedQ:
    """[1, rows]: for each conversation, the mean of the replicates that were fitted without it."""
    unseen = (sample.row_weights == 0) + np.float32(1e-6)
    return FittedQ(*((values * unseen).sum(0, keepdims=True) / unseen.sum(0) for values in fitted))


def residuals(sample: Sample, fitted: FittedQ) -> Floats:
    """By how much each logged step turned out better than the fitted values expected."""
    episodes = sample.episodes
    return episodes.outcome + fitted.chosen[:, episodes.following] * ~episodes.last - fitted.logged


def importance(sample: Sample, choices: Ints) -> Floats:
    """For each row, how much likelier the policy is than the agents to have said all that was said up to it."""
    weights = (choices == sample.episodes.action) / sample.propensity.astype(np.float64)
    for rows in by_depth(sample.episodes.last)[1:]:
        weights[rows] *= weights[rows - 1]
    return np.asarray(weights.clip(max=1e12), np.float32)


def doubly_robust(sample: Sample, fitted: FittedQ, weights: Floats) -> Floats:
    """Per-decision scores (Jiang and Li, 2016), [replicates, episodes]: unbiased if the propensities are right."""
    first = sample.episodes.first
    return fitted.chosen[:, first] + np.add.reduceat(weights * residuals(sample, fitted), first, axis=1)


def effective_size(weights: Floats) -> float:
    exact = weights.astype(np.float64)
    return float(exact.sum() ** 2 / max((exact**2).sum(), 1e-12))
