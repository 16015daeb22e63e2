"""Generated replies that passed the checks, each with the buyer's message that drew it."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dialoop.core.protocols import Floats
from dialoop.tasks.bargain.menu import WORDINGS, Kind
from dialoop.tasks.bargain.wording import WRITTEN
from dialoop.text.encoder import Encoder

WIDTH = 16  # of an embedding, after its reduction
_REMEMBERED = 16_384
_FLUENCY = 0.04  # a reply that the model wrote often is seldom garbled


class Entry(NamedTuple):
    heard: str
    after_bid: bool
    kind: Kind
    template: str


class Bank:
    """It keeps embeddings of the buyers' messages, and none of their words."""

    def __init__(self, encoder: Encoder, entries: Sequence[tuple[bool, Kind, str]], arrays: dict[str, Floats]) -> None:
        self._encoder, self._entries, self._arrays = encoder, entries, arrays
        self.templates = list(dict.fromkeys([*(each[2] for each in entries), *sum(WRITTEN.values(), ())]))
        self._known = dict(zip(self.templates, arrays.get("templates", ()), strict=False))
        counts, rows = Counter(template for _, _, template in entries), defaultdict(list)
        for row, (after_bid, kind, _) in enumerate(entries):
            rows[after_bid, kind].append(row)
        bonus = _FLUENCY * np.log([counts[template] for _, _, template in entries])
        self._shelves = {key: (own, arrays["heard"][own], bonus[own]) for key, own in rows.items()}
        self._recent: dict[str, Floats] = {}

    @classmethod
    def fit(cls, encoder: Encoder, entries: Sequence[Entry], texts: Sequence[str]) -> Self:
        """Embeddings are reduced to the directions in which `texts` differ most."""
        vectors = encoder.encode(texts)
        mean = vectors.mean(0)
        axes = np.linalg.eigh(np.cov(vectors.T))[1][:, : -WIDTH - 1 : -1].astype(np.float32)
        blank = cls(encoder, [], {"mean": mean, "axes": np.ascontiguousarray(axes)})
        arrays = {**blank._arrays, "heard": blank.embed([entry.heard for entry in entries])}
        bank = cls(encoder, [entry[1:] for entry in entries], arrays)
        arrays["templates"] = bank.embed(bank.templates)
        return bank

    @classmethod
    def read(cls, folder: Path) -> Self:
        # fp32, so that every machine finds the same neighbours.
        encoder = Encoder(folder / "encoder", exact=True)
        return cls(encoder, json.loads((folder / "bank.json").read_bytes()), load_file(folder / "bank.safetensors"))

    def write(self, folder: Path) -> None:
        self._encoder.save(folder / "encoder")
        (folder / "bank.json").write_text(json.dumps(self._entries), encoding="utf-8")
        save_file(self._arrays, folder / "bank.safetensors")

    def embed(self, texts: Sequence[str]) -> Floats:
        """[texts, WIDTH], of unit length."""
        recent = self._recent = self._recent if len(self._recent) < _REMEMBERED else {}
        new = [text for text in dict.fromkeys(texts) if text not in self._known and text not in recent]
        reduced = (self._encoder.encode(new) - self._arrays["mean"]) @ self._arrays["axes"]
        recent.update(zip(new, reduced / np.linalg.norm(reduced, axis=1, keepdims=True).clip(1e-6), strict=True))
        return np.array([self._known.get(text, recent.get(text)) for text in texts], np.float32).reshape(-1, WIDTH)

    def nearest(self, heard: Floats, after_bid: bool, kind: Kind, used: Collection[str]) -> list[str]:
        """WORDINGS templates that followed the most similar messages; one in `used` only if there is no other."""
        found: list[str] = []
        if shelf := self._shelves.get((after_bid, kind)):
            rows, messages, bonus = shelf
            for place in np.argsort(-(messages @ heard + bonus), kind="stable"):
                if (template := self._entries[rows[place]][2]) not in found and template not in used:
                    found.append(template)
                    if len(found) == WORDINGS:
                        return found
        return list(dict.fromkeys([*found, *sorted(WRITTEN[kind], key=used.__contains__)]))[:WORDINGS]
