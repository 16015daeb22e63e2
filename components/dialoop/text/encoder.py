"""Sentence embeddings from a BERT-family model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from dialoop.core.errors import InputError
from dialoop.core.protocols import Floats, Progress
from dialoop.text.hardware import best_device, has_bf16
from dialoop.text.packed import PackedBert

MAX_TOKENS = 128
_TOKENS_PER_BATCH = {"cpu": 768, "cuda": 16_384}  # a processor is fastest while a batch fits its cache


class Encoder:
    """Mean-pooled, unit-length embeddings. Each distinct text is encoded once, in batches of like length."""

    def __init__(self, model: str | Path, *, exact: bool = False) -> None:
        """`exact` keeps to fp32, for embeddings that must not depend on the processor."""
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._device = best_device()
        dtype = torch.bfloat16 if has_bf16(self._device) and not exact else torch.float32
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(model)
            self._model = AutoModel.from_pretrained(model, dtype=dtype).to(self._device).eval()
        except (OSError, ValueError) as error:
            raise InputError(f"encoder.model: '{model}' could not be loaded. {error}") from None
        self.size: int = self._model.config.hidden_size
        self._forward = PackedBert(self._model) if self._model.config.model_type == "bert" else self._padded

    def save(self, folder: Path) -> None:
        """Write safetensors weights and the tokenizer, so that a server needs no model hub."""
        self._model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> Floats:
        """[len(texts), size]."""
        rows: dict[str, int] = {}
        where = [rows.setdefault(text, len(rows)) for text in texts]
        vectors = np.empty((len(rows), self.size), np.float32)
        tokens = self.tokenizer(list(rows), truncation=True, max_length=MAX_TOKENS)["input_ids"] if rows else []
        order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        done = 0
        while done < len(order):
            batch = order[done : done + _TOKENS_PER_BATCH[self._device.type] // len(tokens[order[done]])]
            vectors[batch] = self._pool([tokens[row] for row in batch])
            done += len(batch)
            if progress:
                progress(done, len(order))
        return vectors[where]

    def _pad(self, tokens: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        width, pad = len(tokens[0]), self.tokenizer.pad_token_id
        ids = torch.tensor([row + [pad] * (width - len(row)) for row in tokens], device=self._device)
        present = torch.tensor([[1] * len(row) + [0] * (width - len(row)) for row in tokens], device=self._device)
        return ids, present

    def _pool(self, tokens: list[list[int]]) -> Floats:
        ids, present = self._pad(tokens)
        hidden = self._forward(ids, present).float()
        pooled: Floats = torch.nn.functional.normalize((hidden * present[..., None]).sum(1), dim=1).cpu().numpy()
        return pooled

    def _padded(self, ids: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        hidden: torch.Tensor = self._model(input_ids=ids, attention_mask=present).last_hidden_state
        return hidden
