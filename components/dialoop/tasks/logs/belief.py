"""A learned summary of a conversation so far: what counts of intents and actions lose, such as what answered what."""

import torch
from torch import Tensor, nn

from dialoop.policies.network import Network


class Belief(Network):
    kind = "belief"

    def __init__(self, inputs: int, size: int = 32) -> None:
        super().__init__()
        self.sizes = {"inputs": inputs, "size": size}
        self.size = size
        self.cell = nn.GRU(inputs, size)

    def forward(self, exchanges: Tensor, before: Tensor | None = None) -> Tensor:
        """From [turns, batch, inputs] to the summary after each turn, [turns, batch, size]."""
        summaries: Tensor = self.cell(exchanges, None if before is None else before[None])[0]
        return summaries


def exchange(said: Tensor, intent: Tensor, content: Tensor, intents: int) -> Tensor:
    """The belief's input: the agent's action (one-hot), then what the customer replied."""
    return torch.cat([said, nn.functional.one_hot(intent, intents).float(), content], -1)
