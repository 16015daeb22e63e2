"""One round of PPO, in legs. Each leg starts from its own seed, so a resumed round ends as an undisturbed one does."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from dialoop.core.protocols import World
from dialoop.core.trajectories import Trajectories
from dialoop.learning.ppo import PPO
from dialoop.learning.rollout import Collector, Rollout, whole_dialogues
from dialoop.learning.snapshots import moments, restore_moments
from dialoop.pipeline.step import Shelf
from dialoop.text.hardware import reproducible

_LEG_TURNS = 250_000
_EXPLORED_TURNS = 40_000  # about this many are kept for the next round's graph


@dataclass(frozen=True)
class Stretch:
    """The part of all training that a round is."""

    start: int
    turns: int
    total: int


@dataclass(frozen=True)
class Trained:
    explored: Trajectories
    curves: dict[str, list[tuple[float, float]]]  # by simulated turns


def train_round(
    ppo: PPO,
    world: World,
    stretch: Stretch,
    seed: int,
    checkpoints: Shelf | None = None,
    after_update: Callable[[int], None] = lambda turns: None,
) -> Trained:
    """Train `ppo.policy` in place. `after_update` is told how many of the round's turns have been played."""
    settings = ppo.settings
    per_update = settings.environments * settings.turns
    updates = max(stretch.turns // per_update, 1)
    legs = np.array_split(np.arange(updates), math.ceil(updates * per_update / _LEG_TURNS))
    watched = math.ceil(_EXPLORED_TURNS / (updates * settings.turns))
    explored: list[Trajectories] = []
    log = torch.zeros(0, 4)  # turns played, success, return, turns a dialogue
    if checkpoints and (stored := checkpoints.get("round")):
        explored, log = _restore(ppo, load(stored))
    for leg in (leg for leg in legs if len(leg) and leg[0] >= len(log)):
        leg_seed = int(np.random.SeedSequence([seed, stretch.start, leg[0]]).generate_state(1)[0])
        with reproducible(leg_seed):
            collector, kept = Collector(world(settings.environments, leg_seed), ppo.policy), []
            for update in leg.tolist():
                rollout, played = collector.collect(settings.turns), (update + 1) * per_update
                ppo.update(rollout, max(1 - (stretch.start + update * per_update) / stretch.total, 0))
                kept.append(Rollout(*(field[:, :watched].clone() for field in rollout)))
                totals = torch.tensor([rollout.success.sum().item(), rollout.reward.sum().item(), per_update])
                point = [stretch.start + played, *(totals / max(rollout.done.sum().item(), 1)).tolist()]
                log = torch.cat([log, torch.tensor([point])])
                after_update(played)
        explored.append(whole_dialogues(kept))
        if checkpoints:
            checkpoints.put("round", save(_snapshot(ppo, explored, log)))
    names = ("success while exploring", "return", "turns per dialogue")
    curves = {name: [(x, y) for x, y in log[:, [0, column]].tolist()] for column, name in enumerate(names, 1)}
    return Trained(Trajectories.join(explored), curves)


def _networks(ppo: PPO) -> nn.Module:
    return nn.ModuleDict({"policy": ppo.policy, "critic": ppo.critic})


def _snapshot(ppo: PPO, explored: list[Trajectories], log: Tensor) -> dict[str, Tensor]:
    tensors = {f"weights/{name}": tensor for name, tensor in _networks(ppo).state_dict().items()}
    tensors |= moments(ppo.optimiser)
    tensors |= {f"explored/{name}": torch.from_numpy(x) for name, x in asdict(Trajectories.join(explored)).items()}
    return {name: tensor.cpu().contiguous() for name, tensor in {**tensors, "log": log}.items()}


def _restore(ppo: PPO, tensors: dict[str, Tensor]) -> tuple[list[Trajectories], Tensor]:
    def under(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

    _networks(ppo).load_state_dict(under("weights/"))
    restore_moments(ppo.optimiser, tensors)
    return [Trajectories(**{name: tensor.numpy() for name, tensor in under("explored/").items()})], tensors["log"]
