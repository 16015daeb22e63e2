"""Finds the stretches of a text that could be values of slots, and normalises them against the database."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.acts import DONTCARE, KNOWN
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.quantities import number, time_at
from dialoop.tasks.slots.wording import is_flag

Place = tuple[str, str]  # domain, slot
Value = tuple[str, str, str]  # domain, slot, value
_TOKEN = re.compile(r"\d+(?:[.:]\d+)*|[^\W\d_]+|&")
_CODE = re.compile(r"(?=[\w-]*\d)(?!\d{1,2}-?[a-z]{2,}\b)[a-z\d][a-z\d-]{2,30}[a-z\d]\b", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:[A-Z\d]{8}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8})\b")
_MOST_TOKENS, _MOST_SHORTENED = 12, 20_000


class Mention(NamedTuple):
    start: int
    end: int
    readings: Mapping[Place, str]  # the value that it would be, for each slot that it could fill
    exact: bool  # not a typo, a part of a name, a bare hour or a value that the database lacks


class Lexicon:
    def __init__(
        self, ontology: Ontology, speaker: str, words: Collection[str] = (), seen: Sequence[Sequence[str]] = ()
    ) -> None:
        """Only a word outside `words` is taken for a typo; with no words, nothing inexact is looked for.

        `seen` holds (domain, slot, value) for values that people ask for and the database lacks.
        """
        self._words = words
        self.records: dict[str, str] = {}  # the key of each domain whose rows are customers' private records
        self._exact: dict[str, dict[Place, str]] = defaultdict(dict)
        self._loose: dict[str, dict[Place, str]] = defaultdict(dict)
        self._spellable: dict[tuple[str, int], list[str]] = defaultdict(list)  # by first letter and length
        self._times: dict[Place, bool] = {}  # whether the slot searches a timetable
        self._numbers: list[Place] = []
        self._codes: list[Place] = []
        self._searches: list[Place] = []  # slots in which a word that nobody knows may be looked for
        self._references = [(name, "ref") for name in ontology.names if speaker != "user"]
        self._numbers += [(name, "choice") for name in ontology.names if speaker != "user"]
        for name, domain in ontology.schema.domains.items():
            for slot, spec in domain.slots.items():
                if speaker != "user" or spec.searchable or "detail" in spec.roles:
                    self._enter(ontology, name, slot, speaker)
        for name, slot, value in seen:
            self._loose[key_of(value)].setdefault((name, slot), value)
        self._exact.pop("", None)

    def find(self, text: str) -> list[Mention]:
        """From left to right, the longest stretch that has a reading."""
        tokens, mentions = [(found[0].casefold(), *found.span()) for found in _TOKEN.finditer(text)], list[Mention]()
        for first, (_, start, _) in enumerate(tokens):
            if (mentions and start < mentions[-1].end) or (start and text[start - 1].isalnum()):
                continue
            if start > 1 and text[start - 1] in "'\u2019" and text[start - 2].isalpha():  # the s of "it's"
                continue
            found = [*self._shaped(text, *tokens[first]), *self._named(text, tokens[first : first + _MOST_TOKENS])]
            word, _, end = tokens[first]
            if not found and self._searches and len(word) > 3 and word.isalpha() and word not in self._words:
                found = [Mention(start, end, dict.fromkeys(self._searches, word), False)]
            if found:
                end = max(each.end for each in found)
                found = sorted((each for each in found if each.end == end), key=lambda each: each.exact)
                readings = {place: value for each in found for place, value in each.readings.items()}
                mentions.append(Mention(start, end, readings, found[-1].exact))
        return mentions

    def _enter(self, ontology: Ontology, name: str, slot: str, speaker: str) -> None:
        domain, place, values = ontology.schema.domains[name], (name, slot), ontology.vocabulary(name, slot)
        spec = domain.slots[slot]
        if spec.time:
            self._times[place] = spec.searchable
        if spec.time or is_flag(ontology, name, slot):
            return
        sample = values[:100]
        if all(value.isdigit() and len(value) < 4 for value in sample):
            self._numbers.append(place)
        elif all(_CODE.fullmatch(value) for value in sample):
            self._codes.append(place)
        elif spec.searchable and spec.in_table and self._words and speaker == "user":
            self._searches.append(place)
        # A near miss of a private record's key would be somebody else's record.
        private = slot == domain.key and "required" in spec.roles
        if private:
            self.records[name] = slot
        spellings = [*spec.aliases.items(), *((value, value) for value in values)] if values else []
        for spelling, value in spellings:
            self._exact[key := key_of(spelling)][place] = value
            if self._words and len(key) > 4 and key.isalpha() and not private:
                self._spellable[key[0], len(key)].append(key)
        if self._words and len(values) <= _MOST_SHORTENED:
            for key, value in _shortened(values, private):
                self._loose[key][place] = value

    def _named(self, text: str, tokens: list[tuple[str, int, int]]) -> Iterator[Mention]:
        key, start, strange = "", tokens[0][1], False
        for count, (word, _, end) in enumerate(tokens):
            key = _join(key, word)
            strange |= bool(self._words) and word.isalpha() and word not in self._words
            if text[end : end + 1].isalnum() and not word.isdigit():
                continue
            stems = (key.removesuffix("s"), key.removesuffix("es")) if len(word) > 3 and word[-1] == "s" else ()
            if readings := next(filter(None, map(self._exact.get, (key, *stems))), None):
                yield Mention(start, end, readings, True)
            if readings := self._loose.get(key) or (self._misspelt(key) if strange and count < 4 else None):
                yield Mention(start, end, readings, False)

    def _misspelt(self, key: str) -> dict[Place, str] | None:
        edits = 0 if len(key) < 4 or key in self._exact else 1 if len(key) < 9 else 2
        near = [each for size in (-1, 0, 1) for each in self._spellable.get((key[0], len(key) + size), ())]
        best = process.extractOne(key, near, scorer=OSA.distance, score_cutoff=edits) if edits and near else None
        return self._exact[best[0]] if best else None

    def _shaped(self, text: str, word: str, start: int, end: int) -> Iterator[Mention]:
        if self._numbers and (count := number(word)) and len(count) < 5:
            yield Mention(start, end, dict.fromkeys(self._numbers, count), True)
        if self._times and (time := time_at(text, start)):
            booked = time_at(text, start, timetable=False) or time
            values = {place: (time if timetable else booked)[1] for place, timetable in self._times.items()}
            yield Mention(start, time[0], values, time[2])
        if self._codes and (code := _CODE.match(text, start)):
            yield Mention(start, code.end(), dict.fromkeys(self._codes, code[0]), False)
        if self._references and (code := _REFERENCE.match(text, start)):
            yield Mention(start, code.end(), dict.fromkeys(self._references, code[0]), True)


def holding(mentions: Sequence[Mention], place: Place, value: str) -> list[int]:
    """Which of the mentions spell this value of this slot."""
    found = ((at, each.readings[place]) for at, each in enumerate(mentions) if place in each.readings)
    return [at for at, reading in found if reading == value or key_of(reading) == key_of(value)]


def canonical(act: Act, ontology: Ontology) -> str:
    """An act's value as the database spells it, or as it is if the database lacks it."""
    value = number(act[3].casefold()) or act[3]
    coded = ontology.encode_act("inform", act[1], act[2], value)
    return ontology.value_text(*coded[1:]) if coded and (coded[3] >= KNOWN or coded[3] == DONTCARE) else value


def key_of(value: str) -> str:
    """What two spellings of a value share."""
    key, words = "", _TOKEN.findall(value.casefold())
    for word in words[1:] if len(words) > 1 and words[0] == "the" else words:
        key = _join(key, word)
    return key


def _join(key: str, word: str) -> str:
    """Two numbers stay apart: "1 5" is not 15."""
    return f"{key} {word}" if key[-1:].isdigit() and word[0].isdigit() else key + word.replace("&", "and")


def _shortened(values: Sequence[str], private: bool) -> list[tuple[str, str]]:
    """Parts of names that fit one value only: their first words, their last ones, or a code's digits."""
    owners: dict[str, set[str]] = defaultdict(set)
    split = {value: _TOKEN.findall(value.casefold().removeprefix("the ")) for value in values}
    spread = Counter(word for words in split.values() for word in set(words))
    for value, words in split.items():
        parts = [words[-1:]] if len(words) == 2 and words[-1].isdigit() else []
        for cut in range(1, 0 if private else len(words)):
            parts += [words[:cut]] if len(words[cut - 1]) > 3 else []
            parts += [words[cut:]] if all(spread[word] > 1 for word in words[:cut]) else []
        for part in parts:
            owners[key_of(" ".join(part))].add(value)
    return [(key, value) for key, (value, *others) in owners.items() if not others and len(key) > 3]
