"""Double DQN with replay and epsilon-greedy exploration in a simulator: a baseline for `dialoop compare`."""

import copy
from collections.abc import Callable

import torch
from torch import nn

from dialoop.core.protocols import Environment
from dialoop.learning.offline.dqn import Batch, Objective, dqn_loss
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.network import masked
from dialoop.policies.values import Members, ValuePolicy

ENVIRONMENTS = 64
_BATCH, _GAMMA, _OBJECTIVE = 256, 0.99, Objective(bounds=(-1, 1))
_LOGIT_WORTH = 0.05  # in return, when an imitation's logits are the first guess at the advantages


def value_network(start: FlatPolicy, warm: bool) -> ValuePolicy:
    """As large as `start`. If `warm`, it is greedy in the same actions."""
    network = ValuePolicy(**start.sizes)
    if warm:
        *trunk, head = (layer for layer in start.layers if isinstance(layer, nn.Linear))
        with torch.no_grad():
            for own, given in zip((layer for layer in network.trunk if isinstance(layer, Members)), trunk, strict=True):
                own.weight[0], own.bias[0, 0] = given.weight, given.bias
            actions = slice(1, 1 + head.out_features)
            network.head.weight[0, actions] = _LOGIT_WORTH * head.weight
            network.head.bias[0, 0, actions] = _LOGIT_WORTH * head.bias
    return network


def train_dqn(
    network: ValuePolicy,
    environment: Environment,
    turns: int,
    rate: float,
    lag: int,
    epsilon: float,
    after: Callable[[int], None],
) -> None:
    """The target network lags by `lag` turns. Exploration falls from `epsilon` over the first fifth."""
    target, optimiser = copy.deepcopy(network), torch.optim.Adam(network.parameters(), rate, fused=True)
    features, mask = map(torch.from_numpy, environment.reset())
    memory: Batch | None = None
    for played in range(ENVIRONMENTS, turns + 1, ENVIRONMENTS):
        with torch.no_grad():
            explores = torch.rand(len(mask), 1) < max(epsilon * (1 - 5 * played / turns), 0.02)
            action = masked(torch.where(explores, torch.rand(mask.shape), network(features)[0][0]), mask).argmax(1)
        observation, reward, done, _ = environment.step(action.numpy())
        following, mask = map(torch.from_numpy, observation)
        fresh = Batch(features, action, torch.from_numpy(reward), _GAMMA * torch.from_numpy(~done), following, mask)
        memory = memory or Batch._make(column.new_empty((turns, *column.shape[1:])) for column in fresh)
        for stored, column in zip(memory, fresh, strict=True):
            stored[played - ENVIRONMENTS : played] = column
        features, rows = following, torch.randint(played, (_BATCH,))
        optimiser.param_groups[0]["lr"] = rate * max(1 - played / turns, 0.1)
        optimiser.zero_grad()
        dqn_loss(network, target, Batch._make(column[rows] for column in memory), _OBJECTIVE).backward()
        optimiser.step()
        with torch.no_grad():
            for slow, fast in zip(target.parameters(), network.parameters(), strict=True):
                slow.lerp_(fast, ENVIRONMENTS / lag)
        after(played)
