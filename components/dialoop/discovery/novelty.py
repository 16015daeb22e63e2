"""Fits the forward model, and scores each dialogue by how much it surprised it."""

import numpy as np
import torch

from dialoop.core.protocols import Floats
from dialoop.core.trajectories import Trajectories
from dialoop.policies.curiosity import ForwardModel

_UPDATES, _BATCH = 300, 256


def fit_forward_model(model: ForwardModel, dialogues: Trajectories) -> None:
    rows = torch.from_numpy(np.flatnonzero(~dialogues.last))
    if not len(rows):
        return
    features, action = torch.from_numpy(dialogues.features), torch.from_numpy(dialogues.action)
    optimiser = torch.optim.Adam(model.parameters(), 5e-3, fused=True)
    for _ in range(_UPDATES):
        batch = rows[torch.randint(len(rows), (_BATCH,))]
        optimiser.zero_grad()
        model.error(model(features[batch], action[batch]), features[batch + 1]).mean().backward()
        optimiser.step()
    model.usual_error.fill_(max(float(_errors(model, dialogues)[~dialogues.last].mean()), 1e-6))


def curiosity(model: ForwardModel, dialogues: Trajectories) -> Floats:
    """For each row, the summed prediction error of its whole dialogue, scaled so that the mean dialogue has 1."""
    totals = np.bincount(dialogues.dialogue, _errors(model, dialogues))
    scores: Floats = (totals / max(totals.mean(), 1e-9)).astype(np.float32)[dialogues.dialogue]
    return scores


@torch.no_grad()
def _errors(model: ForwardModel, dialogues: Trajectories) -> Floats:
    features = torch.from_numpy(dialogues.features[:, : model.phase_features])
    expected = model(features, torch.from_numpy(dialogues.action))
    errors: Floats = model.error(expected, features.roll(-1, 0)).numpy() * ~dialogues.last
    return errors
