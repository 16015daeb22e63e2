"""Collects on-policy experience from a batched environment."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dialoop.core.protocols import Environment
from dialoop.core.trajectories import Trajectories
from dialoop.policies.flat import FlatPolicy


class Rollout(NamedTuple):
    """Down to `memory`, [time + 1, batch, ...], so as to end with the state reached. The rest are [time, batch]."""

    features: Tensor
    mask: Tensor
    action: Tensor
    log_probability: Tensor
    memory: Tensor  # just after each decision
    reward: Tensor
    done: Tensor
    success: Tensor


class Collector:
    """Dialogues run on from one rollout to the next."""

    def __init__(self, environment: Environment, policy: FlatPolicy) -> None:
        self._environment, self._policy, self._device = environment, policy, next(policy.parameters()).device
        self._observation = environment.reset()
        self._memory = torch.zeros(len(self._observation.mask), policy.memory_size, device=self._device)

    @torch.no_grad()
    def collect(self, turns: int) -> Rollout:
        decisions, results = [], []
        for turn in range(turns + 1):
            features, mask = (torch.as_tensor(array, device=self._device) for array in self._observation)
            move = self._policy.act(features, mask, self._memory, explore=True)
            taken = move.logits.log_softmax(1).gather(1, move.action[:, None]).squeeze(1)
            decisions.append((features, mask, move.action, taken, move.memory))
            if turn < turns:  # the last decision only serves to bootstrap, and is made again by the updated policy
                self._observation, *result = self._environment.step(move.action.cpu().numpy())
                results.append([torch.as_tensor(array, device=self._device) for array in result])
                self._memory = move.memory * ~results[-1][1][:, None]
        return Rollout(*map(torch.stack, (*zip(*decisions, strict=True), *zip(*results, strict=True))))


def whole_dialogues(rollouts: list[Rollout]) -> Trajectories:
    """The dialogues that ended within consecutive rollouts, the first of which began at a reset."""
    features, mask, action = (torch.cat([rollout[field][:-1] for rollout in rollouts]) for field in range(3))
    reward, done = torch.cat([rollout.reward for rollout in rollouts]), torch.cat([each.done for each in rollouts])
    rows = Trajectories(
        *(x.transpose(0, 1).flatten(0, 1).cpu().numpy() for x in (features, mask, action, reward, done))
    )
    ends_later = np.cumsum(done.cpu().numpy()[::-1], axis=0)[::-1] > 0
    return rows.take(ends_later.T.flatten())
