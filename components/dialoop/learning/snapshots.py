"""An optimiser's moments as named tensors, which a safetensors checkpoint can hold."""

from collections.abc import Mapping

from torch import Tensor
from torch.optim import Optimizer


def moments(optimiser: Optimizer) -> dict[str, Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"moments/{number}/{name}": value for number, each in state.items() for name, value in each.items()}


def restore_moments(optimiser: Optimizer, tensors: Mapping[str, Tensor]) -> None:
    """`tensors` holds what `moments` gave, and may hold more."""
    state: dict[int, dict[str, Tensor]] = {}
    for key in filter(lambda key: key.startswith("moments/"), tensors):
        _, number, name = key.split("/")
        state.setdefault(int(number), {})[name] = tensors[key]
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
