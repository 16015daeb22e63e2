"""Action values from an ensemble of small networks, and the policy that is greedy in them."""

import math

import torch
from torch import Tensor, nn

from dialoop.core.protocols import Choice, Floats, Observation
from dialoop.policies.flat import greedy
from dialoop.policies.network import Network, masked

_INDIVIDUALITY = 0.4  # the weight of what is learned of one action alone, beside what its code shares
_TEMPERATURE = 0.05  # turns values into the preferences that are shown; it changes no choice


class Members(nn.Module):
    """A linear layer for each member of an ensemble, computed as one product."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, outputs, inputs) * 0.5 / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        """From [batch, inputs], shared by all, or [members, batch, inputs] to [members, batch, outputs]."""
        if inputs.ndim == 3:
            return torch.baddbmm(self.bias, inputs, self.weight.mT)
        outputs: Tensor = nn.functional.linear(inputs, self.weight.flatten(0, 1), self.bias.flatten())
        return outputs.view(len(inputs), len(self.weight), self.bias.shape[2]).transpose(0, 1)


class ValuePolicy(Network):
    kind = "values"
    memory_size = 0
    codes: Tensor  # [actions, code], for the trainer to fill: actions with like codes share part of their value

    def __init__(
        self, features: int, actions: int, hidden: int = 64, members: int = 1, code: int = 0, cues: int = 0
    ) -> None:
        """The features end with `cues` blocks that hold a number for each action but the last, such as its chance."""
        super().__init__()
        self.sizes = {"features": features, "actions": actions, "hidden": hidden, "members": members, "code": code}
        self.sizes["cues"] = cues
        self.register_buffer("codes", torch.zeros(actions, code))
        self.trunk = nn.Sequential(
            Members(members, features, hidden), nn.ReLU(), Members(members, hidden, hidden), nn.ReLU()
        )
        self.head = Members(members, hidden, 1 + code + cues + 2 * actions)
        nn.init.zeros_(self.head.weight)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Action values, and logits of the logged action: each [members, batch, actions]."""
        outputs = self.head(self.trunk(features)).float()
        (actions, code), cues = self.codes.shape, self.sizes["cues"]
        level, shared, weights, own, logits = outputs.split([1, code, cues, actions, actions], -1)
        values = level + (shared @ self.codes.T + _INDIVIDUALITY * own if code else own)
        if cues:
            blocks = nn.functional.pad(features[:, cues * (1 - actions) :].unflatten(1, (cues, -1)), (0, 1))
            for weight, block in zip(weights.split(1, -1), blocks.unbind(1), strict=True):
                values = values.addcmul(weight, block)
        return values, logits

    @torch.inference_mode()
    def decide(self, observation: Observation, memory: Floats) -> Choice:
        values = self(torch.from_numpy(observation.features))[0].mean(0)
        return greedy(masked(values / _TEMPERATURE, torch.from_numpy(observation.mask)), memory)
