"""A T5 that writes wordings with holes, over just the vocabulary that its task needs."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, T5ForConditionalGeneration
from transformers.utils import logging

from dialoop.core.errors import InputError
from dialoop.text.decoding import Decoder
from dialoop.text.hardware import best_device

_HOLES, _BATCH = 24, 64  # hole N is T5's sentinel token N, which pre-training taught it to copy


class Writer:
    def __init__(self, model: Any, tokenizer: Any, pieces: Sequence[int]) -> None:
        """`pieces` holds the tokenizer's id for each row of the model's embeddings."""
        self.model, self._tokenizer, self._pieces = model, tokenizer, list(pieces)
        self._rows = {piece: row for row, piece in enumerate(pieces)}

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*_pretrained(folder), json.loads((folder / "pieces.json").read_bytes()))

    @classmethod
    def trimmed(cls, source: str | Path, texts: Sequence[str]) -> Self:
        """Keep only the pieces in `texts`. The output layer is a third of T5-small's decoder, and this shrinks it."""
        model, tokenizer = _pretrained(source)
        used = tokenizer([_marked(text) for text in (*texts, "".join(f"{{{hole}}}" for hole in range(_HOLES)))])
        marks = {tokenizer.pad_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id}  # 0, 1 and 2, so they stay put
        pieces = sorted(marks.union(*used["input_ids"]))
        kept = {id(each.weight): each for each in (model.get_input_embeddings(), model.lm_head)}
        trimmed = {key: nn.Parameter(each.weight.detach()[pieces]) for key, each in kept.items()}
        for each in {model.shared, model.encoder.embed_tokens, model.decoder.embed_tokens, model.lm_head}:
            each.weight = trimmed[id(each.weight)]
        model.config.vocab_size = len(pieces)
        return cls(model, tokenizer, pieces)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        (folder / "pieces.json").write_text(json.dumps(self._pieces), encoding="utf-8")

    @cached_property
    def decoder(self) -> Decoder:
        """Of the weights as they are when it is first used."""
        return Decoder(self.model.to(best_device()))

    def write(self, prompts: Sequence[str], temperature: float = 0) -> list[str]:
        ids, found = self.encode(prompts), dict[int, str]()
        order = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        for first in range(0, len(order), _BATCH):
            rows = order[first : first + _BATCH]
            written = self.decoder.generate(*self.pad([ids[row] for row in rows]), temperature)
            found.update(zip(rows, map(self.decode, written), strict=True))
        return [found[row] for row in range(len(ids))]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encoded, unknown = self._tokenizer(list(map(_marked, texts)))["input_ids"], self._tokenizer.unk_token_id
        return [[self._rows.get(piece, unknown) for piece in pieces] for pieces in encoded]

    def decode(self, ids: Sequence[int]) -> str:
        pieces = self._tokenizer.convert_ids_to_tokens([self._pieces[row] for row in ids])
        text = re.sub(r"<extra_id_(\d+)>", r" {\1}", "".join(pieces).replace("▁", " ").removesuffix("</s>"))
        return re.sub(r"(?<=\}) (?=[.,?!;:-]|'s)|(?<=[#-]) (?=\{)", "", " ".join(text.split()))

    def pad(self, ids: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        padded = pad_sequence([torch.tensor(row) for row in ids], batch_first=True).to(self.decoder.model.device)
        return padded, (padded != self._tokenizer.pad_token_id).long()


def _marked(text: str) -> str:
    return re.sub(r" ?\{(\d+)\}", r"<extra_id_\1>", text)


def _pretrained(source: str | Path) -> tuple[Any, Any]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model = T5ForConditionalGeneration.from_pretrained(source, dtype=torch.float32)
        return model.eval(), AutoTokenizer.from_pretrained(source)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"generation.model: '{source}' could not be loaded as a T5 model. {error}") from None
