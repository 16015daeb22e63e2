"""Words a reply: with a generated wording that is known to say its acts, or else with the template."""

import json
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.generation.patterns import HOLE, Pattern, prompt
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lexicon import key_of
from dialoop.tasks.slots.wording import word
from dialoop.text.numerals import find_numerals

if TYPE_CHECKING:
    from dialoop.text.writer import Writer

PHRASEBOOK, GENERATOR = "phrasebook.json", "generator"  # among a bundle's assets; the second is for live generation
_NAME = re.compile(r"(?<![.?!] )(?<!^)\b(?!I\b|ID\b)[A-Z]|\d")


class Voice:
    def __init__(self, assets: Path, ontology: Ontology) -> None:
        self._assets, self._ontology = assets, ontology
        path = assets / PHRASEBOOK
        self._phrasebook: dict[str, dict[str, str]] = json.loads(path.read_bytes()) if path.exists() else {}
        self._live = (assets / GENERATOR).is_dir()
        self._generate = lru_cache(maxsize=4096)(lambda asked: self._writer.write([asked])[0])

    def word(self, acts: Sequence[Act], skill: str, heard: Sequence[Act]) -> str:
        if not acts or not (self._live or self._phrasebook):
            return word(acts, self._ontology)
        pattern = Pattern.of(acts, self._ontology)
        if self._live and faithful(wording := self._generate(prompt(pattern, skill, heard)), acts, self._listening):
            return sentence_case(pattern.fill(wording))
        if by_skill := self._phrasebook.get(pattern.key):
            stored = pattern.fill(by_skill.get(skill) or next(iter(by_skill.values())))
            if self._listening.says(stored, acts):  # it was checked with other values
                return sentence_case(stored)
        return word(acts, self._ontology)

    @cached_property
    def _writer(self) -> "Writer":
        from dialoop.text.writer import Writer

        return Writer.load(self._assets / GENERATOR)

    @cached_property
    def _listening(self) -> Listening:
        return Listening(self._ontology)


def faithful(wording: str, acts: Sequence[Act], listening: Listening) -> bool:
    """Whether a wording says exactly these acts, with their values and none of its own."""
    pattern = Pattern.of(acts, listening.ontology)
    whole = pattern.fits(wording) and wording.endswith((".", "?", "!", "}")) and not re.search("[()<]", wording)
    return whole and not invents(wording, listening) and listening.says(pattern.fill(wording), acts)


def invents(wording: str, listening: Listening) -> bool:
    """Whether anything outside a wording's holes is a number, a name or a value from the database."""
    bare = HOLE.sub("#", wording)
    spoken = (key_of(bare[each.start : each.end]) for each in listening.lexicon.find(bare) if each.exact)
    own = any({key, key.removesuffix("s")}.isdisjoint(listening.terms) for key in spoken)
    counted = any(each.value != 1 for each in find_numerals(bare))  # "that one" counts nothing
    return own or counted or bool(_NAME.search(bare))


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
