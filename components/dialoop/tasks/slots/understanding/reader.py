"""Reads the acts in messages, each with its probability."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from dialoop.core.dialogue import Act
from dialoop.core.protocols import Progress
from dialoop.policies.network import load_network
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lexicon import Lexicon, Mention
from dialoop.tasks.slots.understanding.network import Inputs, ReaderNetwork, Scores, kind_of
from dialoop.tasks.slots.understanding.paraphrases import Paraphrases, Prepared, Reading
from dialoop.text.tokens import TokenEncoder

LEAST = 0.1  # readings that are less likely are not reported
STEP = 4  # lengths are rounded up to this, because oneDNN keeps a kernel for every shape
_BATCH = 128


class Reader:
    def __init__(self, network: ReaderNetwork, encoder: TokenEncoder, lexicon: Lexicon) -> None:
        self.network, self.encoder, self.lexicon = network, encoder, lexicon
        self.domains: list[str] = network.sizes["domains"]
        self.pointing = [(intent, domain, slot) for intent, domain, slot in network.sizes["pointing"]]
        self._paraphrases = Paraphrases(network.examples, network.sizes["examples"], lexicon.records)
        self._facts = {fact: number for number, fact in enumerate(network.sizes["facts"])}
        self._labels: dict[tuple[str, str], list[int]] = {}
        for number, (_, domain, slot) in enumerate(self.pointing):
            self._labels.setdefault((domain, slot), []).append(number)
        self._fixed: dict[tuple[int, str], Act] = {
            (network.kinds.index(kind_of(act)), act[1]): tuple(act) for act in network.sizes["fixed"]
        }

    @classmethod
    def load(cls, folder: Path, ontology: Ontology) -> Self:
        """The reader of users' messages that the `understand` step saved."""
        network, encoder = load_network(folder / "network", ReaderNetwork), TokenEncoder(folder / "encoder")
        return cls(network, encoder, Lexicon(ontology, "user", encoder.words, network.sizes["seen"]))

    def save(self, folder: Path) -> None:
        self.network.save(folder / "network")
        self.encoder.save(folder / "encoder")

    @torch.inference_mode()
    def read(self, texts: Sequence[str], settings: Sequence[frozenset[str]]) -> list[list[Reading]]:
        """The readings of each text, in the order in which they were said."""
        prepared, found = self.prepare(texts, settings), dict[int, list[Reading]]()
        order = sorted(range(len(texts)), key=lambda row: len(prepared[row].tokens.starts))
        for first in range(0, len(order), _BATCH):
            batch = [prepared[row] for row in order[first : first + _BATCH]]
            inputs = self.collate(batch)
            scores = self.network(inputs._replace(states=inputs.states.float()))
            found.update(zip(order[first : first + _BATCH], self._decode(batch, scores), strict=True))
        return [found[row] for row in range(len(texts))]

    def prepare(
        self, texts: Sequence[str], settings: Sequence[frozenset[str]], progress: Progress | None = None
    ) -> list[Prepared]:
        return list(map(Prepared, texts, self.encoder.tokens(texts, progress), map(self.lexicon.find, texts), settings))

    def collate(self, batch: Sequence[Prepared]) -> Inputs:
        states = pad_sequence([each.tokens.states for each in batch], batch_first=True)
        states = functional.pad(states, (0, 0, 0, -states.shape[1] % STEP))
        most = 1 << max(3, *(len(each.mentions) for each in batch)).bit_length()
        starts, bounds = np.full(states.shape[:2], -2), np.zeros((2, len(batch), most, 1))
        setting, inexact = (
            np.zeros((len(batch), len(self._facts)), np.float32),
            np.zeros((len(batch), most), np.float32),
        )
        readable = np.zeros((len(batch), most, len(self.pointing)), bool)
        for row, each in enumerate(batch):
            starts[row, : len(each.tokens.starts)] = each.tokens.starts
            setting[row, [self._facts[fact] for fact in each.setting if fact in self._facts]] = 1
            for number, mention in enumerate(each.mentions):
                bounds[:, row, number, 0], inexact[row, number] = mention[:2], not mention.exact
                readable[row, number, self.labels_of(mention)] = True
        spans = ((starts[:, None] >= bounds[0]) & (starts[:, None] < bounds[1])).astype(np.float32)
        return Inputs(states, *map(torch.from_numpy, (starts > -2, setting, spans, readable, inexact)))

    def labels_of(self, mention: Mention) -> list[int]:
        return [label for place in mention.readings for label in self._labels.get(place, ())]

    def _decode(self, batch: Sequence[Prepared], scores: Scores) -> list[list[Reading]]:
        found: list[list[Reading]] = [[] for _ in batch]
        pointing = scores.pointing.exp().numpy()
        pointing[..., 0] = 0
        chance, labels = pointing.max(2), pointing.argmax(2)
        for row, number in np.argwhere(chance >= LEAST).tolist():
            mention, (intent, name, slot) = batch[row].mentions[number], self.pointing[labels[row, number] - 1]
            act = (intent, name, slot, mention.readings[name, slot])
            found[row].append(Reading(act, float(chance[row, number]), *mention[:2]))
        fixed, peaks = scores.fixed.exp().numpy(), scores.peaks.numpy()
        for row, kind in np.argwhere(fixed[..., 0] <= 1 - LEAST).tolist():
            domain = int(fixed[row, kind, 1:].argmax())
            act = self._fixed.get((kind, "general")) or self._fixed[kind, self.domains[domain]]
            probability = 1 - fixed[row, kind, 0] if act[1] == "general" else fixed[row, kind, 1 + domain]
            start = next((int(each) for each in batch[row].tokens.starts[peaks[row, kind] :] if each >= 0), 0)
            found[row].append(Reading(act, float(probability), start, start))
        reviewed = (self._paraphrases.review(own, each) for own, each in zip(found, batch, strict=True))
        return [sorted(each, key=lambda reading: reading.start) for each in reviewed]
