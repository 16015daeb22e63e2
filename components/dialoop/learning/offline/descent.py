"""The one update loop of offline learning: fused AdamW, an averaged copy, early stopping and checkpoints."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from dialoop.core.protocols import Floats, Ints, Progress
from dialoop.learning.snapshots import moments, restore_moments
from dialoop.pipeline.step import Shelf
from dialoop.text.hardware import has_bf16

N = TypeVar("N", bound=nn.Module)
Curve = list[tuple[int, float]]
_CHECKPOINT = "descent"
_PATIENCE = 2  # checks without a better held-out loss
_HELD_OUT_ROWS = 4096


@dataclass(frozen=True)
class Schedule:
    updates: int
    batch: int = 256
    rate: float = 3e-3
    decay: float = 0.1
    averaging: float = 0.02  # the averaged copy moves this far toward the network...
    period: int = 1  # ...once in so many updates; 1.0 and a long period make a DQN's target network
    check: int = 100  # updates between points of the curve
    precision: Literal["auto", "fp32", "bf16"] = "auto"


@dataclass(frozen=True)
class Keeper:
    """Where a long descent reports to, and leaves what it needs to resume."""

    shelf: Shelf
    progress: Progress
    seconds: float = 60


def descend(
    network: N,
    loss: Callable[[N, N, Tensor], Tensor],
    rows: int,
    schedule: Schedule,
    seed: int,
    *,
    held_out: Callable[[N], float] | None = None,
    keeper: Keeper | None = None,
) -> tuple[N, Curve]:
    """Minimise `loss(network, averaged copy, batch of row numbers)`, and return the averaged copy.

    With `held_out`, it is the copy that scored lowest, and the curve is that score; else it is the training loss.
    """
    average, best = copy.deepcopy(network).requires_grad_(False), copy.deepcopy(network)
    live, averaged = tuple(network.parameters()), tuple(average.parameters())
    optimiser = torch.optim.AdamW(live, schedule.rate, weight_decay=schedule.decay, fused=True)
    bf16 = schedule.precision == "bf16" or (schedule.precision == "auto" and has_bf16(torch.device("cpu")))
    copies = nn.ModuleList([network, average, best])
    curve = _resume(keeper.shelf, copies, optimiser) if keeper else []
    saved = time.monotonic()
    for start in range(curve[-1][0] if curve else 0, schedule.updates, schedule.check):
        if held_out and len(curve) > _PATIENCE and np.argmin([y for _, y in curve]) < len(curve) - _PATIENCE:
            break
        steps, total = min(schedule.check, schedule.updates - start), 0.0
        batches = torch.from_numpy(np.random.default_rng([seed, start]).integers(rows, size=(steps, schedule.batch)))
        for step, batch in enumerate(batches, start + 1):
            with torch.autocast("cpu", enabled=bf16):
                value = loss(network, average, batch)
            optimiser.zero_grad()
            value.backward()
            optimiser.step()
            total += value.item()
            if step % schedule.period == 0:
                for mean, weights in zip(averaged, live, strict=True):
                    mean.lerp_(weights.detach(), max(schedule.averaging, 4 / (step + 3)))
        with torch.no_grad(), torch.autocast("cpu", enabled=bf16):
            score = held_out(average) if held_out else total / steps
        if not held_out or score < min((y for _, y in curve), default=math.inf):
            best.load_state_dict(average.state_dict())
        curve.append((start + steps, score))
        if keeper:
            keeper.progress(start + steps, schedule.updates)
            if time.monotonic() - saved >= keeper.seconds:
                _save(keeper.shelf, copies, optimiser, curve)
                saved = time.monotonic()
    return best.eval(), curve


def fit(network: N, losses: Callable[[N, Tensor], Tensor], weights: Floats, schedule: Schedule, seed: int) -> N:
    """Minimise `losses(network, rows)`, [members, batch], until it stops falling on the rows whose weight is 0."""
    weight = torch.from_numpy(weights)  # [members, rows]
    spare = torch.from_numpy(np.random.default_rng(seed).permutation(np.flatnonzero((weights == 0).any(0))))
    spare = spare[:_HELD_OUT_ROWS]
    return descend(
        network,
        lambda live, _, rows: (losses(live, rows) * weight[:, rows]).mean(),
        weights.shape[1],
        schedule,
        seed,
        held_out=(lambda average: float(losses(average, spare)[weight[:, spare] == 0].mean())) if len(spare) else None,
    )[0]


def folds(dialogue: Ints, members: int) -> Floats:
    """Weights, [members, rows], with which each member leaves out another tenth of the dialogues."""
    return np.asarray((dialogue + 1) % 10 != np.arange(members)[:, None] % 10, np.float32)


def _save(shelf: Shelf, copies: nn.Module, optimiser: torch.optim.Optimizer, curve: Curve) -> None:
    tensors = {**copies.state_dict(), **moments(optimiser), "curve": torch.tensor(curve, dtype=torch.float64)}
    shelf.put(_CHECKPOINT, safetensors.torch.save(tensors))


def _resume(shelf: Shelf, copies: nn.Module, optimiser: torch.optim.Optimizer) -> Curve:
    if (content := shelf.get(_CHECKPOINT)) is None:
        return []
    tensors = safetensors.torch.load(content)
    copies.load_state_dict({name: tensors[name] for name in copies.state_dict()})
    restore_moments(optimiser, tensors)
    return [(int(x), y) for x, y in tensors["curve"].tolist()]
