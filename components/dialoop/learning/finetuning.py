"""The one fine-tuning loop, for causal and encoder-decoder Hugging Face models, on one device or under torchrun."""

import ctypes
import os
import platform
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, distributed, nn

from dialoop.core.protocols import Progress
from dialoop.learning.snapshots import moments, restore_moments
from dialoop.pipeline.step import Shelf
from dialoop.text.hardware import best_device, has_bf16

B = TypeVar("B")
IGNORED = -100  # the label that transformers leaves out of the loss
_WARM_UP, _WIND_DOWN = 0.03, 0.2  # shares of the updates, and of the time budget
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # malloc.h


@dataclass(frozen=True)
class Tuning:
    rate: float = 3e-4  # AdamW's highest step size; it rises briefly, then falls linearly to 0
    seconds: float = float("inf")  # the time budget, restarts included; the step size falls to 0 as it runs out
    dropout: bool = False  # slow on a CPU, and an epoch or two do not need it
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    checkpoint_seconds: float = 300
    name: str = "finetuning"  # of the checkpoint; two loops in one job need a name each


def own_loss(model: Any, batch: Mapping[str, Tensor]) -> Tensor:
    """The model's cross-entropy on a batch that has `labels`."""
    loss: Tensor = model(**{name: tensor.to(model.device) for name, tensor in batch.items()}, use_cache=False).loss
    return loss


def finetune(
    model: nn.Module,
    batches: Sequence[B],
    tuning: Tuning,
    seed: int,
    *,
    loss: Callable[[Any, B], Tensor] = own_loss,  # type: ignore[assignment]
    checkpoints: Shelf | None = None,
    progress: Progress = lambda done, total: None,
) -> list[float]:
    """Train the parameters that require gradients, in place, and return each update's loss.

    A batch is whatever `loss` takes. It runs under autocast, with torch seeded for that batch, so it may sample, and a
    resumed loop ends as an undisturbed one does. Under torchrun an update averages one batch from each process.
    """
    device, rank, processes = _place()
    model.to(device).train(tuning.dropout)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimiser = torch.optim.AdamW(weights.values(), tuning.rate, weight_decay=0.01, fused=True)
    bf16 = tuning.precision == "bf16" or (tuning.precision == "auto" and has_bf16(device))
    stored = checkpoints.get(tuning.name) if checkpoints else None
    losses, spent = _restore(stored, weights, optimiser) if stored else ([], 0.0)
    if processes > 1:
        for weight in model.parameters():
            distributed.broadcast(weight.detach(), 0)
    updates, started, saved = -(-len(batches) // processes), time.monotonic() - spent, spent
    with _memory_kept():
        while (update := len(losses)) < updates and spent < tuning.seconds:
            left = min(1 - update / updates, (1 - spent / tuning.seconds) / _WIND_DOWN)
            optimiser.param_groups[0]["lr"] = tuning.rate * min((update + 1) / (_WARM_UP * updates), left)
            number = (update * processes + rank) % len(batches)
            torch.manual_seed(int(np.random.SeedSequence([seed, number]).generate_state(1)[0]))
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                value = loss(model, batches[number])
            value.backward()
            # Every process must see the same clock, or they would stop after different updates.
            shared = torch.tensor([value.item(), time.monotonic() - started], device=device)
            if processes > 1:
                _average(weights, shared, processes)
            nn.utils.clip_grad_norm_(weights.values(), 1.0, error_if_nonfinite=True)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(shared[0].item())
            spent = shared[1].item()
            if rank == 0:
                if checkpoints and spent - saved >= tuning.checkpoint_seconds:
                    checkpoints.put(tuning.name, _snapshot(weights, optimiser, losses, spent))
                    saved = spent
                progress(len(losses), updates)
    model.eval()
    return losses


def like_lengths(lengths: Sequence[int], tokens: int, epochs: float, seed: int) -> list[list[int]]:
    """Shuffled batches of row numbers. Rows of like length go together, up to `tokens` with their padding."""
    rng, found = np.random.default_rng(seed), []
    for epoch in range(int(np.ceil(epochs))):
        rows = rng.permutation(len(lengths))[: round(min(epochs - epoch, 1) * len(lengths))]
        batches: list[list[int]] = []
        for row in sorted(rows.tolist(), key=lambda row: -lengths[row]):
            if not batches or (len(batches[-1]) + 1) * lengths[batches[-1][0]] > tokens:
                batches.append([])
            batches[-1].append(row)
        found += [batches[number] for number in rng.permutation(len(batches))]
    return found


def padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    """[rows, width], filled on the right. The width is a multiple of 8: oneDNN compiles a kernel for every shape."""
    width = -(-max(map(len, rows)) // 8) * 8
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows])


def is_first_process() -> bool:
    """Under torchrun every process ends with the same weights, and the first one writes them."""
    return os.environ.get("RANK", "0") == "0"


def _place() -> tuple[torch.device, int, int]:
    device = best_device()
    if not distributed.is_torchelastic_launched():
        return device, 0, 1
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return device, distributed.get_rank(), distributed.get_world_size()


def _average(weights: Mapping[str, Tensor], shared: Tensor, processes: int) -> None:
    """Not DistributedDataParallel, which allows a loss only one forward pass, and that through its own wrapper."""
    for weight in weights.values():
        if weight.grad is None:
            weight.grad = torch.zeros_like(weight)
    for tensor in (shared, *(weight.grad for weight in weights.values() if weight.grad is not None)):
        distributed.all_reduce(tensor.div_(processes))


@contextmanager
def _memory_kept() -> Iterator[None]:
    """glibc returns each large tensor's pages to the kernel, which zeroes them again for the next update."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        libc.malloc_trim(0)


def _snapshot(weights: Mapping[str, Tensor], optimiser: torch.optim.AdamW, losses: list[float], spent: float) -> bytes:
    tensors = {**weights, **moments(optimiser), "losses": torch.tensor(losses), "spent": torch.tensor(spent)}
    return safetensors.torch.save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})


def _restore(stored: bytes, weights: Mapping[str, Tensor], optimiser: torch.optim.AdamW) -> tuple[list[float], float]:
    tensors = safetensors.torch.load(stored)
    for name, weight in weights.items():
        weight.detach().copy_(tensors[name])
    restore_moments(optimiser, tensors)
    return tensors["losses"].tolist(), tensors["spent"].item()
