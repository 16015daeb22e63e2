"""Proximal policy optimisation (Schulman et al. 2017) of a flat policy, or of both levels of a hierarchical one."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from dialoop.core.settings.project import Settings
from dialoop.learning.returns import lambda_returns
from dialoop.learning.rollout import Rollout
from dialoop.policies import hierarchical as h
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.network import mlp
from dialoop.text.hardware import best_device, has_bf16

_SMALL_BUDGET, _CURIOUS_TURNS = 100_000, 40_000


@dataclass(frozen=True)
class PPOSettings:
    environments: int = 256
    turns: int = 16  # of each environment, between updates
    minibatch: int = 1024
    epochs: int = 3
    learning_rate: float = 1e-3
    gamma: float = 0.99
    carry: float = 0.8  # GAE's lambda
    clip: float = 0.2
    entropy: float = 0.02  # fades over training, as do the next two
    barrier: float = 0.0  # on the mean log-probability of the legal actions: unlike entropy, it lets none die out
    subgoal: float = 0.05  # reward for the whole rise in membership of an option's target
    curiosity: float = 0.06  # reward for a transition as surprising as usual
    exploring: float = 0.04  # the share of training over which that fades
    bf16: bool = False

    @classmethod
    def of(cls, settings: Settings, turns: int) -> Self:
        """For a project that trains on `turns` in all. A small budget takes smaller batches and leans on the critic."""
        environments, precision = min(max(64 * (turns // 250_000), 64), 256), settings.training.precision
        usual = cls(
            environments=environments,
            minibatch=4 * environments,
            learning_rate=settings.training.learning_rate,
            curiosity=0.5 * settings.discovery.curiosity,
            exploring=min(_CURIOUS_TURNS / turns, 0.5),
            bf16=precision == "bf16" or (precision == "auto" and has_bf16(best_device())),
        )
        return (
            replace(usual, turns=8, minibatch=128, carry=0.3, entropy=0, barrier=0.03)
            if turns <= _SMALL_BUDGET
            else usual
        )


class Critic(nn.Module):
    """The value of a state, and what the active option adds to it for the low level."""

    def __init__(self, policy: FlatPolicy) -> None:
        super().__init__()
        hidden = policy.sizes["hidden"]
        self.body, self.head = mlp(policy.sizes["features"], hidden, hidden), nn.Linear(hidden, 1)
        if isinstance(policy, HierarchicalPolicy):
            self.option = nn.Linear(2 * policy.skills.phase_features, hidden, bias=False)
            nn.init.zeros_(self.option.weight)

    def forward(self, features: Tensor, option: Tensor | None, descriptions: Tensor | None) -> tuple[Tensor, Tensor]:
        hidden = self.body(features).relu_()
        value = self.head(hidden).squeeze(1).float()
        if option is None:
            return value, value
        added = (hidden @ self.option(descriptions).T).gather(1, option[:, None]).squeeze(1)
        return value, value + added.float() / hidden.shape[1]


class PPO:
    def __init__(self, policy: FlatPolicy, critic: Critic, settings: PPOSettings) -> None:
        self.policy, self.critic, self.settings = policy, critic, settings
        self._levels = policy if isinstance(policy, HierarchicalPolicy) else None
        self._descriptions = self._levels.descriptions() if self._levels else None
        self._learned = [weight for weight in (*policy.parameters(), *critic.parameters()) if weight.requires_grad]
        self.optimiser = torch.optim.Adam(self._learned, settings.learning_rate, eps=1e-6, fused=True)

    def update(self, rollout: Rollout, remaining: float) -> None:
        """`remaining` falls from 1 to 0 over training. The step size and all pay for exploring fall with it."""
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * max(remaining, 0.1)
        rows = self._targets(rollout, remaining)
        count = len(rows["action"])
        for epoch in range(self.settings.epochs):
            for batch in torch.randperm(count, device=rollout.reward.device).split(self.settings.minibatch):
                with self._precision():
                    picked = {name: column.index_select(0, batch) for name, column in rows.items()}
                    loss = self._loss(picked, remaining, first_epoch=epoch == 0)
                self.optimiser.zero_grad()
                loss.backward()
                self.optimiser.step()

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._learned[0].device.type, torch.bfloat16, enabled=self.settings.bf16)

    @torch.no_grad()
    def _targets(self, rollout: Rollout, remaining: float) -> dict[str, Tensor]:
        settings, levels, grid = self.settings, self._levels, rollout.action.shape
        features, reward, done = rollout.features.flatten(0, 1), rollout.reward, rollout.done
        option = rollout.memory[..., h.OPTION].long() if levels else None
        with self._precision():
            values = self.critic(features, None if option is None else option.flatten(), self._descriptions)
        high, low = (value.view(grid) for value in values)
        rows = {name: getattr(rollout, name)[:-1] for name in ("features", "mask", "action", "log_probability")}
        if levels and option is not None:
            memberships = levels.memberships(features)
            chosen = levels.option_logits(features, memberships).log_softmax(1).gather(1, option.view(-1, 1))
            memberships, starts = memberships.view(*grid, -1), rollout.memory[..., h.AGE] == 1
            returns = lambda_returns(reward, done, high[1:], settings.gamma, torch.where(starts[1:], settings.carry, 1))
            rows |= {"option": option[:-1], "starts": starts[:-1], "memberships": memberships[:-1]}
            rows |= {"option_log_probability": chosen.view(grid)[:-1], "option_return": returns}
            rows |= {"option_advantage": _standardise(returns - high[:-1]), "goes_on": ~done}
            rows["following"] = rollout.features[1:, :, : levels.skills.phase_features]
            rise = (memberships[1:] - memberships[:-1]).gather(2, levels.target[option[:-1], None]).squeeze(2)
            novelty = rollout.memory[1:, :, h.NOVELTY]
            usual = (novelty.sum() / (~done).sum().clamp(min=1)).clamp(min=1e-3)
            levels.curiosity.usual_error.mul_(usual).clamp_(min=1e-6)
            rise = rise - (rise * ~done).sum() / (~done).sum().clamp(min=1)
            # Novelty is never negative, so it pays for going on where a failing policy would learn to say goodbye.
            curious = settings.curiosity * max(1 - (1 - remaining) / settings.exploring, 0)
            reward = reward + (remaining * settings.subgoal * rise + curious * (novelty / usual).clamp(max=3)) * ~done
        rows["return"] = lambda_returns(reward, done, low[1:], settings.gamma, settings.carry)
        rows["advantage"] = _standardise(rows["return"] - low[:-1])
        return {name: column.flatten(0, 1) for name, column in rows.items()}

    def _loss(self, rows: dict[str, Tensor], remaining: float, first_epoch: bool) -> Tensor:
        levels, features, mask = self._levels, rows["features"], rows["mask"]
        high, low = self.critic(features, rows.get("option"), self._descriptions)
        logits = levels.action_logits(features, mask, rows["option"]) if levels else self.policy(features, mask)
        loss: Tensor = self._surrogate(logits, rows["action"], rows["log_probability"], rows["advantage"], remaining)
        if self.settings.barrier:
            loss = loss - self.settings.barrier * remaining * (logits.log_softmax(1) * mask).sum(1) / mask.sum(1)
        loss = loss + 0.5 * (low - rows["return"]).square()
        if levels and first_epoch:  # these are small problems, and one pass over the data is enough for them
            logits = levels.option_logits(features, rows["memberships"])
            before, advantage = rows["option_log_probability"], rows["option_advantage"]
            loss = loss + rows["starts"] * self._surrogate(logits, rows["option"], before, advantage, remaining)
            expected = levels.curiosity(features, rows["action"])
            loss = loss + rows["goes_on"] * levels.curiosity.error(expected, rows["following"])
        if levels:
            loss = loss + 0.25 * (high - rows["option_return"]).square()
        return torch.mean(loss)

    def _surrogate(self, logits: Tensor, taken: Tensor, before: Tensor, advantage: Tensor, remaining: float) -> Tensor:
        logs = logits.log_softmax(1)
        ratio = (logs.gather(1, taken[:, None]).squeeze(1) - before).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - self.settings.clip, 1 + self.settings.clip) * advantage)
        loss: Tensor = -gain + self.settings.entropy * remaining * (logits.softmax(1) * logs).sum(1)
        return loss


def _standardise(values: Tensor) -> Tensor:
    # The floor keeps a converged policy, whose advantages are all noise, from being thrown about by them.
    return (values - values.mean()) / (values.std() + 0.02)
