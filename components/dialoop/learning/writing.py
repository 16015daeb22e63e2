"""The losses that train a writer: imitation of people's replies, then a policy gradient on a reward."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from dialoop.learning.finetuning import IGNORED, like_lengths, own_loss, padded
from dialoop.text.decoding import MAX_TOKENS, Decoder
from dialoop.text.writer import Writer

Loss = Callable[[Any, list[int]], Tensor]  # a batch is a list of row numbers
SAMPLES, _PROMPTS, _TOKENS = 4, 8, 1280


def imitation(
    writer: Writer, prompts: Sequence[str], wordings: Sequence[str], epochs: float, seed: int
) -> tuple[list[list[int]], Loss]:
    sources, targets = writer.encode(prompts), [ids[:MAX_TOKENS] for ids in writer.encode(wordings)]
    # Rows are alike on both sides, in steps of 8 tokens, so little of a batch is padding.
    steps = [(-(-len(source) // 8), -(-len(target) // 8)) for source, target in zip(sources, targets, strict=True)]
    lengths = [64 * (source + target) + min(target, 7) for source, target in steps]
    batches = like_lengths(lengths, 8 * _TOKENS, epochs, seed)
    return batches, lambda model, rows: own_loss(model, _batch(rows, sources, [targets[row] for row in rows]))


def reinforcement(
    writer: Writer, prompts: Sequence[str], reward: Callable[[int, str], float], updates: int, seed: int
) -> tuple[list[list[int]], Loss]:
    """REINFORCE, with the other samples for the same prompt as each sample's baseline."""
    sources = writer.encode(prompts)
    draws = torch.randint(len(prompts), (updates, _PROMPTS), generator=torch.Generator().manual_seed(seed))

    def loss(model: Any, chosen: list[int]) -> Tensor:
        rows = [row for row in chosen for _ in range(SAMPLES)]
        asked = padded([sources[row] for row in rows], 0).to(model.device)
        with torch.autocast(model.device.type, enabled=False):
            samples = Decoder(model).generate(asked, (asked != 0).long(), temperature=1)
        rewards = torch.tensor([reward(row, writer.decode(ids)) for row, ids in zip(rows, samples, strict=True)])
        grouped = rewards.view(-1, SAMPLES).to(model.device)
        advantages = (grouped - grouped.mean(1, keepdim=True)).flatten() * SAMPLES / (SAMPLES - 1)
        batch = {name: tensor.to(model.device) for name, tensor in _batch(rows, sources, samples).items()}
        logits = model(**batch, use_cache=False).logits.float()
        surprise = functional.cross_entropy(logits.mT, batch["labels"], ignore_index=IGNORED, reduction="none")
        return (advantages * surprise.sum(1)).sum() / (batch["labels"] != IGNORED).sum()

    return draws.tolist(), loss


def _batch(rows: list[int], sources: list[list[int]], targets: list[list[int]]) -> dict[str, Tensor]:
    ids = padded([sources[row] for row in rows], 0)
    return {"input_ids": ids, "attention_mask": (ids != 0).long(), "labels": padded(targets, IGNORED)}
