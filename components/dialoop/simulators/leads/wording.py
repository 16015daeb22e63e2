"""From moves and replies to words, and from any bot's words back to a move."""

import re
import string
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import product
from random import Random
from typing import Any

import numpy as np
import yaml
from sklearn.feature_extraction.text import TfidfVectorizer

from dialoop.core.protocols import Ints
from dialoop.simulators.leads.dynamics import Move, Reply

_PHRASES: dict[str, Any] = yaml.safe_load(files(__package__).joinpath("phrases.yaml").read_bytes())
SERVICES = tuple(_PHRASES["services"])
_FAMILIAR = 0.4  # the cosine, over character n-grams, below which a customer makes nothing of a message


class Writer:
    """Words messages. In the varied style most of them are unique, through fillers and typos."""

    def __init__(self, seed: int, varied: bool) -> None:
        self._random, self._varied = Random(seed), varied

    def agent(self, move: Move) -> str:
        text = self._random.choice(_spellings("agent", move.name))
        return self._roughen(text) if self._varied and self._random.random() < 0.7 else text

    def opening(self, kind: str, service: str) -> str:
        text = self._random.choice(_spellings("opening", kind))
        return self._type(text.replace("<service>", self._random.choice(_PHRASES["services"][service])))

    def customer(self, reply: Reply) -> str:
        text, pick = self._random.choice(_spellings("customer", reply.name)), self._random.choice
        if "<" not in text:
            return self._type(text)
        # 555-01xx numbers are reserved for fiction.
        phone = f"{pick((202, 212, 312, 415, 617, 702))}-555-01{self._random.randrange(100):02}"
        messenger = f"{pick(('sunny', 'maple', 'river', 'pixel'))}_{self._random.randrange(100, 10_000)}"
        return (
            text.replace("<phone>", phone).replace("<name>", pick(_PHRASES["names"])).replace("<messenger>", messenger)
        )

    def _type(self, text: str) -> str:
        text = text[0].upper() + text[1:]
        if self._varied:
            return self._roughen(text)
        return self._mistype(text) if self._random.random() < 0.01 else text

    def _roughen(self, text: str) -> str:
        before, after = (self._random.choice((*_PHRASES[side], "", "", "", "")) for side in ("before", "after"))
        return before + self._mistype(text) + after

    def _mistype(self, text: str) -> str:
        at = self._random.choice([at for at, letter in enumerate(text) if letter.islower()])
        slip = self._random.choice(("", text[at] * 2, *self._random.choices(string.ascii_lowercase, k=2)))
        return text[:at] + slip + text[at + 1 :]


def understand(texts: Sequence[str]) -> Ints:
    """The move whose wording each text is nearest to, or `Move.other`."""
    vectoriser, known, moves = _known_wordings()
    distinct, where = np.unique(np.array(texts, dtype=object), return_inverse=True)
    likeness = (vectoriser.transform(distinct) @ known.T).toarray()
    return np.where(likeness.max(1) >= _FAMILIAR, moves[likeness.argmax(1)], Move.other)[where]


def plain_wording(move: Move) -> str:
    return _spellings("agent", move.name)[0]


@cache
def _spellings(speaker: str, name: str) -> list[str]:
    patterns = (re.split(r"[{}]", pattern) for pattern in _PHRASES[speaker][name])
    return ["".join(words) for parts in patterns for words in product(*(part.split("|") for part in parts))]


@cache
def _known_wordings() -> tuple[Any, Any, Ints]:
    pairs = [(text, Move[name]) for name in _PHRASES["agent"] for text in _spellings("agent", name)]
    texts, moves = zip(*pairs, strict=True)
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 5))
    return vectoriser, vectoriser.fit_transform(texts), np.array(moves)
