"""A second opinion on a message: how much its sentences are like those that the reader was taught.

A network that has seen only made-up lessons is sure of itself on text that is like none of them, and misses plain
paraphrases. The encoder's own sense of likeness does neither.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import OSA
from torch import Tensor
from torch.nn import functional

from dialoop.core.dialogue import Act
from dialoop.core.protocols import Floats
from dialoop.tasks.slots.understanding.lexicon import Mention
from dialoop.text.tokens import Tokens

_UNLIKE, _ALIKE, _FAMILIAR, _SPOKEN_OF = 0.33, 0.72, 0.38, 0.66  # cosines
_MOST, _DOUBTFUL, _HOME, _SHORT = 0.7, 0.15, 0.08, 7


class Reading(NamedTuple):
    act: Act
    probability: float  # that it was said, in this domain
    start: int  # where in the text
    end: int  # equal to `start` unless the value is written there


def sentences(tokens: Tokens) -> Tensor:
    """[sentences, size], of unit length."""
    return functional.normalize(tokens.states[torch.from_numpy(tokens.starts < 0)].float())


class Prepared(NamedTuple):
    text: str
    tokens: Tokens
    mentions: list[Mention]
    setting: frozenset[str]


class Paraphrases:
    def __init__(self, examples: Tensor, acts: Sequence[Sequence[str]], records: Mapping[str, str]) -> None:
        """Each example has one act, or an empty one. `records` has the key of each domain of private records."""
        self._examples, self._acts, self._records = examples, [(i, d, s, v) for i, d, s, v in acts], records
        self._domains = np.array([act[1] for act in self._acts])

    def review(self, readings: list[Reading], message: Prepared) -> list[Reading]:
        if not self._acts:
            return readings
        likeness, starts = (sentences(message.tokens) @ self._examples.T).numpy(), message.tokens.starts
        home = next((fact[3:] for fact in message.setting if fact.startswith("in ")), "")
        sure = [each for each in readings if each.probability >= 0.5]
        if sure and all(each.act[1] != home and each.end == each.start for each in sure):
            near = likeness[:, np.isin(self._domains, [each.act[1] for each in sure])].max(initial=0)
            readings = readings if near >= _FAMILIAR else [each._replace(probability=_DOUBTFUL) for each in readings]
        cuts = [0, *starts[np.flatnonzero(starts[:-1] < 0)[1:] + 1].tolist(), len(message.text) + 1]
        found = []
        for likes, (start, end) in zip(likeness, pairwise(cuts), strict=False):
            own = [each for each in readings if start <= each.start < end]
            words = message.text[start:end].casefold()
            own = self._rehomed(self._kept_home(own, message.mentions, words, home), likes, words, home)
            if not any(each.probability >= 0.5 for each in own):
                best = int((likes + _HOME * np.isin(self._domains, [home, "general", ""])).argmax())
                verdict = "offerbook" in message.setting and self._acts[best][1] == "general"
                remark = len(likeness) > 1 and bool(sure) and not verdict
                own = _backed(own, Reading(self._acts[best], float(likes[best]), start, start), remark)
                own += _labelled(message, start, end, home)
            found += own + _overlooked(own, [each for each in message.mentions if start <= each.start < end])
            home = next(
                (each.act[1] for each in own[::-1] if each.probability >= 0.5 and each.act[1] != "general"), home
            )
        return found

    def _kept_home(self, readings: list[Reading], mentions: list[Mention], words: str, home: str) -> list[Reading]:
        """A value that fits the domain in hand opens no errand that is not named: "make it black" is no exchange."""
        fits = {each.start: [slot for name, slot in each.readings if name == home] for each in mentions if each.exact}
        for name in sorted(self._records.keys() - {home}):
            written = [each for each in readings if each.act[1] == name and each.end > each.start]
            plain = all(each.act[2] != self._records[name] and fits.get(each.start) for each in written)
            if written and plain and home not in self._records and not is_named(name, words, self._records):
                moved = [each._replace(act=("inform", home, fits[each.start][0], each.act[3])) for each in written]
                readings = [*(each for each in readings if each.act[1] != name), *moved]
        return readings

    def _rehomed(self, readings: list[Reading], likes: Floats, words: str, home: str) -> list[Reading]:
        """Errands about a customer's record share their key and much of their wording, and are easily confused.

        Unless a sentence names the errand or a value of its own, the errand whose lessons are most like it is meant.
        """
        sure = [each for each in readings if each.probability >= 0.5]
        valued = {
            each.act[1] for each in sure if each.end > each.start and each.act[2] != self._records.get(each.act[1])
        }
        for name in sorted({each.act[1] for each in sure}.intersection(self._records) - {home}):
            written = [each for each in sure if each.act[1] == name and each.end > each.start]
            if name in valued or is_named(name, words, self._records):
                continue
            scores = {other: likes[self._domains == other].max(initial=0) for other in (*self._records, home) if other}
            scores = {other: score + (other in valued) + _HOME / 2 * (other == name) for other, score in scores.items()}
            if home:  # a sentence that gives the key is most often just that
                scores[home] = max(scores[home] + _HOME, _SPOKEN_OF * bool(written))
            meant = max(scores, key=scores.__getitem__)
            taken = meant not in self._records or any(each.act[1:3] == (meant, self._records[meant]) for each in sure)
            if meant == name or (written and taken):
                continue
            moved = [each._replace(act=("inform", meant, self._records[meant], each.act[3])) for each in written]
            moved += [Reading(("inform", meant, "", ""), _MOST, sure[0].start, sure[0].start)] * (meant != home)
            readings = [*(each for each in readings if each.act[1] != name), *moved]
        return readings


def is_named(name: str, words: str, records: Mapping[str, str]) -> bool:
    """Typos and endings aside. "Order" names nothing where the key of every errand is the order id."""
    stem = name.casefold()[:6]
    near = (OSA.distance(word[: len(stem)], stem) <= (len(stem) > 4) for word in re.findall(r"\w+", words))
    return stem not in records[name] and any(near)


def _backed(readings: list[Reading], nearest: Reading, remark: bool) -> list[Reading]:
    """Add the act of the taught sentence that is most like one in which nothing was found, given its likeness.

    A sentence beside others that were understood may be only a `remark`, and needs more evidence.
    """
    before = max((each.probability for each in readings if each.act == nearest.act), default=0)
    chance = _MOST * min((nearest.probability - _UNLIKE) / (_ALIKE - _UNLIKE), 1)
    if not nearest.act[0] or chance <= 0 or (remark and not before and chance < _MOST):
        return readings
    backed = nearest._replace(probability=1 - (1 - before) * (1 - chance))
    return [*(each for each in readings if each.act != nearest.act), backed]


def _overlooked(readings: list[Reading], mentions: list[Mention]) -> list[Reading]:
    """Right after one value of a domain, a word that is exactly a value of one other slot there is meant too."""
    written, found = [each for each in readings if each.end > each.start and each.probability >= 0.5], []
    for before, mention in product(written, mentions):
        name = before.act[1]
        fitting = [(slot, value) for (domain, slot), value in mention.readings.items() if domain == name]
        if mention.exact and mention.start == before.end + 1 and len(fitting) == 1:
            ((slot, value),) = fitting
            if (
                value.isalpha()
                and value != name
                and not any(each.act[2] == slot or each.start == mention.start for each in written)
            ):
                found.append(Reading(("inform", name, slot, value), _MOST, mention.start, mention.end))
    return found


def _labelled(message: Prepared, start: int, end: int, home: str) -> list[Reading]:
    """A short statement with a slot's name and one possible value of it gives that value."""
    words, inside = message.text[start:end].casefold(), [each for each in message.mentions if start <= each.start < end]
    if len(inside) != 1 or "?" in words or len(words.split()) > _SHORT:
        return []
    fitting = ((slot, value) for (name, slot), value in inside[0].readings.items() if name == home and slot in words)
    return [Reading(("inform", home, *pair), _MOST, *inside[0][:2]) for pair in fitting][:1]
