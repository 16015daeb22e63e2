"""Lambda-returns, for turns and for options alike."""

import torch
from torch import Tensor


def lambda_returns(reward: Tensor, done: Tensor, following: Tensor, gamma: float, carry: Tensor | float) -> Tensor:
    """All are [time, batch]. `following` is the value of the next state, and `carry` is lambda there.

    Where an option runs on through the next state, pass a carry of 1. The option's rewards are then summed and the
    value at its end is discounted by gamma ^ duration, as in a semi-Markov process (Sutton, Precup and Singh 1999).
    """
    discount = gamma * ~done
    immediate, weight = reward + discount * (1 - carry) * following, discount * carry
    returns, ahead = torch.empty_like(reward), following[-1]
    for time in reversed(range(len(reward))):
        returns[time] = ahead = immediate[time] + weight[time] * ahead
    return returns
