"""Node embeddings from a two-layer GraphSAGE (Hamilton et al. 2017).

The usual link loss draws neighbours together, and neighbouring turns share a topic, not a phase. Here a node's
embedding predicts the nodes before and after it, so that nodes come together when they play the same part.
"""

import torch
from torch import Tensor, nn
from torch_geometric.nn import SAGEConv

from dialoop.core.protocols import Floats
from dialoop.discovery.graph import DialogueGraph
from dialoop.text.hardware import best_device

_WIDTH, _EPOCHS, _NEIGHBOURS = 32, 120, 6


class _Layer(nn.Module):
    """What comes before a state says something else of it than what follows, so each has its own aggregator."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.before, self.after = SAGEConv(inputs, outputs), SAGEConv(inputs, outputs, root_weight=False)

    def forward(self, nodes: Tensor, incoming: Tensor, outgoing: Tensor) -> Tensor:
        mixed: Tensor = self.before(nodes, incoming) + self.after(nodes, outgoing)
        return mixed


def embed_nodes(graph: DialogueGraph) -> Floats:
    """Each node's embedding, then its own features: in text, the graph alone merges phases that occur side by side.

    Neighbours are sampled in proportion to their edges' weights.
    """
    device = best_device()
    own, visits, weights = (torch.tensor(x, device=device) for x in (graph.centres, graph.visits, graph.weights))
    share = visits / visits.sum()
    own = own - share @ own
    own = own / (share @ own.square().sum(1)).sqrt().clamp(min=1e-6)
    loops = 1e-6 * torch.eye(len(own), device=device)  # an isolated node is its own neighbour
    flows = [nn.functional.normalize(flow + loops, p=1, dim=1) for flow in (weights.T, weights)]
    first, second = _Layer(own.shape[1], 2 * _WIDTH), _Layer(2 * _WIDTH, _WIDTH)
    heads = nn.ModuleList(nn.Linear(_WIDTH, outputs) for outputs in (len(own), len(own), own.shape[1]))
    network = nn.ModuleList([first, second, heads]).to(device)

    def embed(neighbours: int) -> Tensor:
        centre = torch.arange(len(own), device=device).repeat_interleave(neighbours)
        edges = [torch.stack([flow.multinomial(neighbours, replacement=True).flatten(), centre]) for flow in flows]
        return nn.functional.normalize(second(first(own, *edges).relu(), *edges), dim=1)

    optimiser = torch.optim.Adam(network.parameters(), 1e-2, fused=True)
    for _ in range(_EPOCHS):
        nodes = embed(_NEIGHBOURS)
        losses = 4 * (heads[2](nodes) - own).square().sum(1)
        for head, flow in zip(heads, flows, strict=False):
            losses = losses + nn.functional.cross_entropy(head(4 * nodes), flow, reduction="none")
        optimiser.zero_grad()
        (share @ losses).backward()
        optimiser.step()
    with torch.no_grad():
        return torch.cat([embed(16 * _NEIGHBOURS), own], 1).cpu().numpy()
