"""Imitation of the logs: the baseline, and the warm start."""

import copy

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from dialoop.core.errors import InputError
from dialoop.core.protocols import Spaces
from dialoop.core.trajectories import UNKNOWN_ACTION, Trajectories
from dialoop.policies.flat import FlatPolicy
from dialoop.text.hardware import best_device, reproducible

_BATCH, _CHECK_EVERY, _MOST_UPDATES, _PATIENCE = 256, 50, 2000, 4
_SMOOTHING = 0.03  # of each label is spread over the legal actions, so that a warm start can still explore


def imitate(train: Trajectories, validation: Trajectories, spaces: Spaces, seed: int) -> FlatPolicy:
    """Fit until the loss on the validation turns stops falling."""
    train, validation = _usable(train), _usable(validation)
    if not len(train):
        raise InputError("No agent turn of the training split is an action on the menu, so there is nothing to learn.")
    device = best_device()
    fit, held = (
        [torch.as_tensor(array, device=device) for array in (rows.features, rows.mask, rows.action)]
        for rows in (train, validation.take(slice(20_000)) if len(validation) else train)
    )
    with reproducible(seed):
        policy = FlatPolicy(spaces.features, spaces.actions).to(device)
        optimiser = torch.optim.AdamW(policy.parameters(), 2e-3, fused=True)
        best, lowest, misses = policy, np.inf, 0
        for update in range(1, _MOST_UPDATES + 1):
            rows = torch.randint(len(train), (_BATCH,), device=device)
            features, mask, action = (tensor[rows] for tensor in fit)
            logits = policy(features, mask)
            spread = -((logits.log_softmax(1) * mask).sum(1) / mask.sum(1)).mean()
            optimiser.zero_grad()
            ((1 - _SMOOTHING) * cross_entropy(logits, action) + _SMOOTHING * spread).backward()
            optimiser.step()
            if update % _CHECK_EVERY == 0:
                with torch.no_grad():
                    loss = cross_entropy(policy(*held[:2]), held[2]).item()
                best, lowest, misses = (copy.deepcopy(policy), loss, 0) if loss < lowest else (best, lowest, misses + 1)
                if misses == _PATIENCE:
                    break
    return best.cpu().eval()


def _usable(rows: Trajectories) -> Trajectories:
    return rows.take((rows.action != UNKNOWN_ACTION) & rows.mask[np.arange(len(rows)), rows.action])
