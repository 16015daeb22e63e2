"""Soft membership in the discovered skills. A live state has no neighbours, so this reads the state alone."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dialoop.core.protocols import Floats
from dialoop.policies.network import Network, mlp


class SkillModel(Network):
    kind = "skills"
    centres: Tensor  # [skills, phase_features]: each skill's mean state

    def __init__(self, phase_features: int, names: Sequence[str], options: Sequence[Sequence[int]]) -> None:
        """An option is a pair of skills: it starts in the first and heads for the second."""
        super().__init__()
        self.phase_features, self.names = phase_features, list(names)
        self.options = [(source, target) for source, target in options]
        self.sizes = {"phase_features": phase_features, "names": self.names, "options": self.options}
        self.layers = mlp(phase_features, 64, len(names))
        self.register_buffer("centres", torch.zeros(len(names), phase_features))

    def forward(self, features: Tensor) -> Tensor:
        """Membership logits, [batch, skills]."""
        logits: Tensor = self.layers(features[:, : self.phase_features])
        return logits.float()

    def named(self, names: Sequence[str]) -> "SkillModel":
        model = SkillModel(self.phase_features, names, self.options)
        model.load_state_dict(self.state_dict())
        return model.eval()

    @torch.inference_mode()
    def name(self, features: Floats) -> list[str]:
        """The skill that each state belongs to most."""
        return [self.names[skill] for skill in self(torch.from_numpy(features)).argmax(1).tolist()]
