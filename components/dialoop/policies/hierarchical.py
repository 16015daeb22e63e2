"""A high level that picks options between skills, over one low level that serves them all."""

from collections.abc import Mapping
from typing import Any, Self

import torch
from torch import Tensor, nn

from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.flat import FlatPolicy, Move, pick
from dialoop.policies.network import masked, mlp
from dialoop.policies.skills import SkillModel

# Memory. The forward model's expectation of the next state follows these columns.
OPTION, AGE, PEAK_NOVELTY, NOVELTY, _EXPECTED = range(5)  # AGE is 1 on an option's first turn, 0 before any
INITIATION = 0.5  # an option may start where its source's membership is this share of the largest
SHIFT = 0.25  # and ends where it has fallen below this share, or the target's has become the largest
NOVELTY_DROP = 0.5  # or where novelty has fallen to this share of its peak under the option


class HierarchicalPolicy(FlatPolicy):
    """An option is known to both levels by its skills' mean states, so they carry over when the skills change."""

    kind = "hierarchical"
    source: Tensor
    target: Tensor

    def __init__(self, features: int, actions: int, skills: Mapping[str, Any], hidden: int = 128) -> None:
        super().__init__(features, actions, hidden)
        self.sizes = {**self.sizes, "skills": dict(skills)}
        self.skills = SkillModel(**skills).requires_grad_(False)
        phase = self.skills.phase_features
        self.curiosity = ForwardModel(phase, actions)
        self.memory_size = _EXPECTED + phase
        self.steer = nn.Linear(2 * phase, hidden, bias=False)
        nn.init.zeros_(self.steer.weight)  # a warm start then behaves as the policy that it came from
        self.chooser, self.appeal = mlp(features, 64, 16), nn.Linear(2 * phase, 16)
        for name, column in zip(("source", "target"), zip(*self.skills.options, strict=True), strict=True):
            self.register_buffer(name, torch.tensor(column), persistent=False)

    @classmethod
    def over(cls, skills: SkillModel, curiosity: ForwardModel, start: FlatPolicy) -> Self:
        """A policy over new skills, which keeps all that `start` has learned."""
        policy = cls(start.sizes["features"], start.sizes["actions"], skills.sizes, start.sizes["hidden"])
        learned = {name: tensor for name, tensor in start.state_dict().items() if not name.startswith("skills.")}
        policy.load_state_dict(learned, strict=False)
        policy.skills.load_state_dict(skills.state_dict())
        policy.curiosity.load_state_dict(curiosity.state_dict())
        return policy

    def frozen(self) -> Self:
        """Leave only the choice among options to be learned."""
        self.layers.requires_grad_(False)
        self.steer.requires_grad_(False)
        return self

    def descriptions(self) -> Tensor:
        """[options, 2 * phase_features]."""
        return torch.cat([self.skills.centres[self.source], self.skills.centres[self.target]], 1)

    def memberships(self, features: Tensor) -> Tensor:
        memberships: Tensor = self.skills(features).softmax(1)
        return memberships

    def option_logits(self, features: Tensor, memberships: Tensor) -> Tensor:
        startable = memberships[:, self.source] >= INITIATION * memberships.amax(1, keepdim=True)
        return masked(self.chooser(features) @ self.appeal(self.descriptions()).T, startable)

    def action_logits(self, features: Tensor, mask: Tensor, option: Tensor) -> Tensor:
        first, *rest = self.layers
        hidden = first(features) + nn.functional.embedding(option, self.steer(self.descriptions()))
        for layer in rest:
            hidden = layer(hidden)
        return masked(hidden, mask)

    def act(self, features: Tensor, mask: Tensor, memory: Tensor, explore: bool) -> Move:
        option, age, peak = memory[:, OPTION].long(), memory[:, AGE], memory[:, PEAK_NOVELTY]
        memberships = self.memberships(features)
        novelty = self.curiosity.novelty(memory[:, _EXPECTED:], features) * (age > 0)
        source, target = self.source[option], self.target[option]
        largest, skill = memberships.max(1)
        left = memberships.gather(1, source[:, None]).squeeze(1) < SHIFT * largest
        starts = (age == 0) | left | ((skill == target) & (source != target)) | (novelty < NOVELTY_DROP * peak)
        option = torch.where(starts, pick(self.option_logits(features, memberships), explore), option)
        logits = self.action_logits(features, mask, option)
        action = pick(logits, explore)
        held = [option.float(), age * ~starts + 1, torch.maximum(peak, novelty) * ~starts, novelty]
        return Move(action, logits, torch.cat([torch.stack(held, 1), self.curiosity(features, action)], 1))
