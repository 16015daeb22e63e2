"""What mining learned: how any redacted text is placed among the agents' actions or the customers' intents."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.tasks.logs.catalogue import Menu
from dialoop.text.redaction.vocabulary import HAN, is_ordinary

PHASE_SIZE = 16
CONTENT_SIZE = 32
_LONGEST = 2000  # characters; the encoder reads fewer
_GIBBERISH_MARGIN = 0.2  # a text with no known word must be this much nearer to a landmark
_VALUE = re.compile(r"\d(?:[\d:.,/-]{0,20}\d)?")
_TOKEN = re.compile(rf"\[[a-z]+\]|[{HAN}]|[^\W{HAN}]+|[?!$€£%\uff1f\uff01]")


def encoder_input(text: str) -> str:
    """What is embedded of a redacted text. Values are masked, so that two quotes of a price are one speech act."""
    return _VALUE.sub("0", text[:_LONGEST].lower())


def text_keys(inputs: Iterable[str]) -> Ints:
    """Keys that stand for encoder inputs, the same on every machine."""
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in inputs)
    return np.frombuffer(digests, "<i8")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(encoder_input(text))


def grams(text: str) -> set[int]:
    """A key for each word and pair of words. A pair's key holds both words' keys, and a word is paired with itself."""
    words = [zlib.crc32(token.encode()) >> 1 for token in tokens(text)]
    return {first << 31 | second for first, second in chain(pairwise(words), zip(words, words, strict=True))}


def gram_matrix(bags: Sequence[set[int]], known: Ints) -> sparse.csr_array:
    """[texts, known]: 1 where the text has the gram. `known` is sorted."""
    keys = np.fromiter(chain.from_iterable(bags), np.int64)
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    columns = np.searchsorted(known, keys).clip(max=len(known) - 1)
    hit = known[columns] == keys
    return sparse.csr_array((np.ones(hit.sum(), np.float32), (rows[hit], columns[hit])), (len(bags), len(known)))


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(min=1e-6)
    return scaled.astype(np.float32)


@dataclass(frozen=True)
class Reading:
    """What the codebook makes of a batch of texts."""

    label: Ints  # [texts]: the action or the intent
    phase: Floats  # [texts, PHASE_SIZE]: what the text does in a conversation, whatever it is about
    content: Floats  # [texts, CONTENT_SIZE]: what it says, topic included
    novel: Flags  # [texts]: far from anything seen


@dataclass(frozen=True)
class Lens:
    """Maps one side's texts to speech acts, by two views with the topic taken out: the words and the embedding."""

    grams: Ints  # [grams], sorted
    gram_weights: Floats  # [grams]; low for words that belong to a conversation's topic
    gram_axes: Floats  # [grams, view]
    gram_mean: Floats  # [view]
    mean: Floats  # [embedding]
    axes: Floats  # [embedding, view]
    joint_mean: Floats  # [2 * view]
    joint_axes: Floats  # [2 * view, act], the most telling first

    def views(self, bags: Sequence[set[int]], vectors: Floats) -> Floats:
        present = gram_matrix(bags, self.grams)
        lengths = np.sqrt(present @ self.gram_weights**2).clip(min=1e-6)[:, None]
        words = (present * self.gram_weights) @ self.gram_axes / lengths - self.gram_mean
        return np.hstack([unit(words), unit((vectors - self.mean) @ self.axes)])

    def acts(self, bags: Sequence[set[int]], vectors: Floats) -> Floats:
        return unit((self.views(bags, vectors) - self.joint_mean) @ self.joint_axes)


@dataclass(frozen=True)
class Side:
    """The prototypes of one side's turns. There are several to an action or an intent."""

    lens: Lens
    content_axes: Floats  # [embedding, CONTENT_SIZE]
    prototypes: Floats  # [prototypes, act + CONTENT_SIZE]
    content_weight: Floats  # [1]: how much the topic counts towards the nearest prototype
    groups: Ints  # [prototypes]: the mined cluster
    sizes: Floats  # [prototypes]: training turns
    landmarks: Floats  # [landmarks, embedding]: where the training texts lie
    familiar: Floats  # [1]: the least cosine with a landmark that is not novel

    def read(self, texts: Sequence[str], vectors: Floats) -> Reading:
        """The label is the nearest prototype."""
        acts = self.lens.acts([grams(text) for text in texts], vectors)
        content = (vectors - self.lens.mean) @ self.content_axes
        closeness = np.hstack([acts, self.content_weight * content]) @ self.prototypes.T
        nearest = (closeness - (self.prototypes**2).sum(1) / 2).argmax(1)
        margin = (vectors @ self.landmarks.T).max(1) - self.familiar
        novel = margin < 0
        for row in np.flatnonzero(~novel & (margin < _GIBBERISH_MARGIN)).tolist():
            novel[row] = self._is_gibberish(texts[row])
        return Reading(nearest, unit(acts[:, :PHASE_SIZE]), content, novel)

    def _is_gibberish(self, text: str) -> bool:
        """Encoders put random letters near short, mistyped messages, so the words have to tell."""
        words = [token for token in tokens(text) if token.isalpha()]
        known = "[" in text or any(map(is_ordinary, words)) or np.isin([*grams(" ".join(words))], self.lens.grams).any()
        return not known and len("".join(words)) >= 8


@dataclass(frozen=True)
class Codebook:
    """`vectors` are the encoder's embeddings of each text's `encoder_input`. It holds no text."""

    agent: Side
    user: Side

    def users(self, texts: Sequence[str], vectors: Floats) -> Reading:
        reading = self.user.read(texts, vectors)
        return replace(reading, label=self.user.groups[reading.label])

    def agents(self, texts: Sequence[str], vectors: Floats, menu: Menu) -> Reading:
        reading = self.agent.read(texts, vectors)
        return replace(reading, label=np.array(menu.prototypes)[reading.label])

    def action_phases(self, menu: Menu) -> Floats:
        """[actions, PHASE_SIZE]: the phase of each action's typical turn; zeros for an action that the logs lack."""
        sums = np.zeros((len(menu.actions), PHASE_SIZE), np.float32)
        np.add.at(sums, menu.prototypes, self.agent.prototypes[:, :PHASE_SIZE] * self.agent.sizes[:, None])
        return unit(sums)

    @classmethod
    def read(cls, folder: Path) -> Self:
        arrays = load_file(folder / "codebook.safetensors")

        def side(name: str) -> Side:
            lens = Lens(*(arrays[f"{name}.{field.name}"] for field in fields(Lens)))
            return Side(lens, *(arrays[f"{name}.{field.name}"] for field in fields(Side)[1:]))

        return cls(side("agent"), side("user"))

    def write(self, folder: Path) -> None:
        arrays = {
            f"{name}.{key}": np.ascontiguousarray(array)
            for name, side in vars(self).items()
            for key, array in (vars(side.lens) | vars(side)).items()
            if key != "lens"
        }
        save_file(arrays, folder / "codebook.safetensors", metadata={"format": "1"})
