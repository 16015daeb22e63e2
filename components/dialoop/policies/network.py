"""Networks that are stored as JSON sizes and safetensors weights, never as pickles."""

import json
import pkgutil
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from safetensors.torch import load_file, save_file
from torch import Tensor, nn

# A stored network names its kind. Only these classes can be built from a file.
_KINDS = {
    "flat": "dialoop.policies.flat:FlatPolicy",
    "hierarchical": "dialoop.policies.hierarchical:HierarchicalPolicy",
    "skills": "dialoop.policies.skills:SkillModel",
    "forward": "dialoop.policies.curiosity:ForwardModel",
    "values": "dialoop.policies.values:ValuePolicy",
    "recurrent": "dialoop.policies.recurrent:RecurrentPolicy",
    "committee": "dialoop.policies.committee:Committee",
    "critic": "dialoop.policies.critic:Critic",
    "language": "dialoop.policies.critic:LanguageAlone",
    "reader": "dialoop.tasks.slots.understanding.network:ReaderNetwork",
    "belief": "dialoop.tasks.logs.belief:Belief",
    "rapport": "dialoop.tasks.logs.rapport:Rapport",
    "customers": "dialoop.tasks.logs.customers:CustomerModel",
}
ILLEGAL = -1e9  # the logit of a masked action; finite, so that 0 * logit stays 0


class Network(nn.Module):
    """A module that can be rebuilt from `sizes`, the keyword arguments of its constructor."""

    kind: ClassVar[str]
    sizes: dict[str, Any]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "network.json").write_text(json.dumps({"kind": self.kind, "sizes": self.sizes}), encoding="utf-8")
        weights = {name: tensor.detach().cpu().contiguous() for name, tensor in self.state_dict().items()}
        save_file(weights, folder / "weights.safetensors")


N = TypeVar("N", bound=Network)


def build_network(kind: str, sizes: dict[str, Any]) -> Network:
    network: Network = pkgutil.resolve_name(_KINDS[kind])(**sizes)
    return network


def load_network(folder: Path, expected: type[N]) -> N:
    """Rebuild a saved network on the CPU. Pass `Network` to accept any kind."""
    network = build_network(**json.loads((folder / "network.json").read_bytes()))
    if not isinstance(network, expected):
        raise TypeError(f"{folder} holds a {network.kind} network, not a {expected.__name__}")
    network.load_state_dict(load_file(folder / "weights.safetensors"))
    return network.eval()


def mlp(*widths: int) -> nn.Sequential:
    """Linear layers with ReLU between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    return logits.float().masked_fill(~mask, ILLEGAL)
