"""A learned summary of a conversation so far: what counts of intents and actions lose, such as what answered what."""

from torch import Tensor, nn

from dialoop.policies.network import Network

BELIEF_SIZE = 32


class Belief(Network):
    kind = "belief"

    def __init__(self, inputs: int, hidden: int = 64) -> None:
        super().__init__()
        self.sizes = {"inputs": inputs, "hidden": hidden}
        self.reader, self.cell = nn.Linear(inputs, hidden), nn.GRU(hidden, BELIEF_SIZE)

    def forward(self, exchanges: Tensor, before: Tensor | None = None) -> Tensor:
        """From [turns, batch, inputs] to the summary after each turn, [turns, batch, BELIEF_SIZE]."""
        summaries: Tensor = self.cell(self.reader(exchanges).relu(), None if before is None else before[None])[0]
        return summaries
