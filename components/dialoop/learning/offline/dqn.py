"""The DQN family as one loss. It knows nothing of where the transitions come from."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from dialoop.policies.network import masked
from dialoop.policies.values import ValuePolicy


class Batch(NamedTuple):
    features: Tensor  # [batch, features]
    action: Tensor  # [batch]
    reward: Tensor  # [batch]
    discount: Tensor  # [batch]: gamma ^ duration, and 0 where the episode ends
    next_features: Tensor
    next_mask: Tensor  # [batch, actions]: what the next choice may be


@dataclass(frozen=True)
class Objective:
    double: bool = True  # the online network picks the next action, and the target network values it
    theta: float = 1.0  # theta x DQN + (1 - theta) x action classification
    conservatism: float = 0.0  # CQL's alpha
    temperature: float = 0.1  # of CQL's log-sum-exp, in units of reward
    bounds: tuple[float, float] = (-math.inf, math.inf)  # of any return


def dqn_loss(online: ValuePolicy, target: ValuePolicy, batch: Batch, objective: Objective) -> Tensor:
    """Each member of an ensemble has its own target; the members pick the next action together."""
    with torch.no_grad():
        following = target(batch.next_features)[0]  # [members, batch, actions]
        picker = online(batch.next_features)[0] if objective.double else following
        goal = batch.reward + batch.discount * at(following, masked(picker.mean(0), batch.next_mask).argmax(1))
    values, logits = online(batch.features)
    taken = at(values, batch.action)
    loss = (taken - goal.clamp(*objective.bounds)).square().mean()
    if objective.conservatism:
        soft_maximum = objective.temperature * (values / objective.temperature).logsumexp(-1)
        loss = loss + objective.conservatism * (soft_maximum - taken).mean()
    if objective.theta < 1:
        classification = cross_entropy(logits.flatten(0, 1), batch.action.repeat(len(logits)))
        loss = objective.theta * loss + (1 - objective.theta) * classification
    return loss


def at(values: Tensor, action: Tensor) -> Tensor:
    """From [members, batch, actions] to each row's value of its action, [members, batch]."""
    return values.gather(2, action[None, :, None].expand(len(values), -1, 1))[..., 0]
