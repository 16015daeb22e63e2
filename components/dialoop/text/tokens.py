"""The shared encoder's state for each token of a message, for networks that must point at words."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dialoop.core.protocols import Ints, Progress
from dialoop.text.encoder import MAX_TOKENS, Encoder

_SENTENCE = re.compile(r"\S.{0,239}?(?:[.!?]+(?=\s)|$)|\S.{0,239}(?=\s)|\S{1,240}", re.DOTALL)
_TOKENS_PER_BATCH = 2048
_REMEMBERED = 4096  # sentences


class Tokens(NamedTuple):
    states: Tensor  # [tokens, size], in bf16
    starts: Ints  # [tokens]: where each begins in the text; -1 for the mark that opens a sentence


class TokenEncoder(Encoder):
    """Each sentence is encoded alone, as the model was trained, and so only once however often it is said."""

    def __init__(self, model: str | Path, *, contextual: bool = True) -> None:
        """Without `contextual`, a token's state is its word embedding, which costs next to nothing."""
        super().__init__(model)
        self._contextual = contextual
        self._known: dict[str, Tokens] = {}
        self.words = frozenset(piece.lstrip("▁Ġ").casefold() for piece in self.tokenizer.get_vocab())

    def tokens(self, texts: Sequence[str], progress: Progress | None = None) -> list[Tokens]:
        parts = [
            [(found.start(), _lower(found[0])) for found in _SENTENCE.finditer(text)] or [(0, "")] for text in texts
        ]
        known = self._known if len(self._known) < _REMEMBERED else {}
        new = list(dict.fromkeys(sentence for part in parts for _, sentence in part if sentence not in known))
        known.update(zip(new, self._encode_each(new, progress), strict=True))
        self._known = known if len(known) < 2 * _REMEMBERED else {}
        return [_joined([(offset, known[sentence]) for offset, sentence in part]) for part in parts]

    @torch.no_grad()
    def kindred(self, examples: Sequence[str], count: int) -> list[str]:
        """The whole words that lie nearest to all the examples together: for red and green, other colours."""
        table = functional.normalize(self._model.get_input_embeddings().weight.float())
        ids = self.tokenizer(list(examples), add_special_tokens=False)["input_ids"]
        centre = sum((table[row].mean(0) for row in ids if row), table.new_zeros(table.shape[1]))
        pieces = self.tokenizer.convert_ids_to_tokens((table @ centre).topk(min(count, len(table))).indices.tolist())
        return [word for piece in pieces if (word := piece.lstrip("▁Ġ")).isalpha() and len(word) > 2]

    @torch.no_grad()
    def _encode_each(self, sentences: list[str], progress: Progress | None) -> list[Tokens]:
        if not sentences:
            return []
        encoded = self.tokenizer(sentences, truncation=True, max_length=MAX_TOKENS, return_offsets_mapping=True)
        ids, found = encoded["input_ids"], {}
        order, cuts = sorted(range(len(ids)), key=lambda row: -len(ids[row])), [0]
        while cuts[-1] < len(order):
            cuts.append(cuts[-1] + _TOKENS_PER_BATCH // len(ids[order[cuts[-1]]]))
        for first, last in pairwise(cuts):
            padded, present = self._pad([ids[row] for row in order[first:last]])
            # The last layer blurs a word into its sentence, so the word's own embedding is added back.
            states = functional.layer_norm(self._model.get_input_embeddings()(padded), (self.size,))
            if self._contextual:
                hidden = self._forward(padded, present)
                states += functional.layer_norm(hidden, (self.size,))
                # The opening mark stands for the sentence, and this model's sentence embedding is the mean.
                states[:, 0] = 2 * functional.layer_norm((hidden * present[..., None]).sum(1), (self.size,))
            for row, each in zip(order[first:last], states.to("cpu", torch.bfloat16), strict=True):
                starts = np.array([-1, *(start for start, _ in encoded["offset_mapping"][row][1:-1])])
                found[row] = Tokens(each[: len(starts)].clone(), starts)
            if progress:
                progress(len(found), len(order))
        return [found[row] for row in range(len(ids))]


def _lower(text: str) -> str:
    """A few letters grow when they are lowered, which would move every offset after them."""
    return lowered if len(lowered := text.lower()) == len(text) else text


def _joined(sentences: list[tuple[int, Tokens]]) -> Tokens:
    starts = [np.where(each.starts < 0, -1, each.starts + offset) for offset, each in sentences]
    states = [each.states for _, each in sentences]
    return Tokens(torch.cat(states) if len(states) > 1 else states[0], np.concatenate(starts))
