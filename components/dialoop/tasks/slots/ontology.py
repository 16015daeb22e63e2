"""Translates between acts as strings and acts as integers, for one schema."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialoop.core.dialogue import Act
from dialoop.tasks.slots import acts as codes
from dialoop.tasks.slots.acts import ACTS, CHOICE, DONTCARE, GENERAL, INTENTS, KNOWN, NO_SLOT, OTHER, REF, UNSET
from dialoop.tasks.slots.database import build_database
from dialoop.tasks.slots.kernel import Record
from dialoop.tasks.slots.schema import MAX_SLOTS, Domain, Schema, Slot

DAY = 24 * 60
_INDIFFERENT = {"dontcare", "donotcare", "doesnotcare", "any", "anything", "nopreference"}
_EMPTY = {"", "none", "notmentioned"}
_CLOCK = re.compile(r"(?<!\d)(\d{1,2})(?:\s*[:.]?\s*([0-5]\d))?(?!\d)\s*(?:([ap])\.?m)?", re.IGNORECASE)
_REFERENCE = re.compile(r"\bsame\b.*\bas\b", re.IGNORECASE)
_INTENTS = {name: number for number, name in enumerate(INTENTS)}
_SPECIAL_SLOTS = {"": NO_SLOT, "none": NO_SLOT, "ref": REF, "choice": CHOICE}


def squeeze(text: str) -> str:
    """What is left of a name or value once case, spacing, punctuation and a leading 'the' are set aside."""
    return re.sub(r"[\W_]+", "", re.sub(r"^\s*the\s+", "", text.casefold()))


def minutes(text: str) -> int | None:
    """The time of day in a text such as 9:30, 0930 or 5 pm. Timetables run past 24:00."""
    if (found := _CLOCK.search(text)) is None:
        return None
    hour, half = int(found[1]), (found[3] or "").lower()
    hour = hour % 12 + (12 if half == "p" else 0) if half and hour <= 12 else hour
    return hour * 60 + int(found[2] or 0) if hour < 48 else None


class Ontology:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.names, self.domains = list(schema.domains), list(schema.domains.values())
        self.slots = [list(domain.slots) for domain in self.domains]
        self._specs = [list(domain.slots.values()) for domain in self.domains]
        self._domain_numbers = {squeeze(name): number for number, name in enumerate(self.names)}
        self._slot_numbers = [
            _SPECIAL_SLOTS | {squeeze(name): number for number, name in enumerate(names)} for names in self.slots
        ]
        self.values = [[_vocabulary(domain, name) for name in domain.slots] for domain in self.domains]
        self._codes = [
            [_value_codes(slot, values) for slot, values in zip(specs, vocabularies, strict=True)]
            for specs, vocabularies in zip(self._specs, self.values, strict=True)
        ]
        self.db = build_database(self.domains, [self._cells(number) for number in range(len(self.names))], self.values)
        self.encode_act = lru_cache(maxsize=1 << 16)(self._encode_act)

    def encode(self, turns: Sequence[Sequence[Sequence[str]]]) -> NDArray[Any]:
        """[turns] of ACTS. Acts that the schema has no place for are left out."""
        encoded = np.zeros(len(turns), ACTS)
        counts, items = encoded["count"], encoded["items"]
        for number, turn in enumerate(turns):
            if known := [act for act in (self.encode_act(*act) for act in turn) if act][: codes.MAX_ACTS]:
                counts[number], items[number, : len(known)] = len(known), known
        return encoded

    def knows(self, act: Act) -> bool:
        """Whether an act's value is empty, or one of its slot's own."""
        if not act[3] or (encoded := self.encode_act(*act)) is None:
            return not act[3]
        return encoded[3] >= KNOWN and squeeze(self.value_text(*encoded[1:])) == squeeze(act[3])

    def vocabulary(self, domain: str, slot: str) -> list[str]:
        """The values of a slot, by name; none for a time, or for a slot that the domain does not have."""
        number = self.names.index(domain)
        return self.values[number][self.slots[number].index(slot)] if slot in self.slots[number] else []

    def decode(self, acts: Record) -> list[Act]:
        return [self._decode_act(*act) for act in acts["items"][: acts["count"]].tolist()]

    def value_code(self, domain: int, slot: int, text: str) -> int:
        squeezed, known = squeeze(text), self._codes[domain][slot]
        if code := known.get(text.casefold()) or known.get(squeezed):
            return code
        if squeezed in _EMPTY | _INDIFFERENT:
            return UNSET if squeezed in _EMPTY else DONTCARE
        if self._specs[domain][slot].time and (time := minutes(text)) is not None:
            return KNOWN + time
        if _REFERENCE.search(text):
            name = squeeze(self.slots[domain][slot])
            for source, numbers in enumerate(self._slot_numbers):
                if squeeze(self.names[source]) in squeezed and name in numbers:
                    return -1 - (source * MAX_SLOTS + numbers[name])
        return OTHER

    def value_text(self, domain: int, slot: int, code: int) -> str:
        if code < KNOWN:
            return {DONTCARE: "dontcare", OTHER: "unknown"}.get(code, "")
        if self._specs[domain][slot].time:
            return "{:02}:{:02}".format(*divmod(code - KNOWN, 60))
        return self.values[domain][slot][code - KNOWN]

    def _encode_act(self, intent: str, domain: str, slot: str, value: str) -> tuple[int, int, int, int] | None:
        kind, number = _INTENTS.get(squeeze(intent)), self._domain_numbers.get(squeeze(domain))
        if kind is None:
            return None
        if number is None or codes.REQMORE <= kind <= codes.BYE:
            return (kind, GENERAL, NO_SLOT, UNSET) if kind >= codes.REQMORE else None
        place = self._slot_numbers[number].get(squeeze(slot), NO_SLOT)
        valued = place >= 0 and kind != codes.REQUEST
        return kind, number, place, self.value_code(number, place, value) if valued else UNSET

    def _decode_act(self, intent: int, domain: int, slot: int, value: int) -> Act:
        if domain == GENERAL:
            return INTENTS[intent], "general", "", ""
        if slot >= 0:
            name, text = self.slots[domain][slot], self.value_text(domain, slot, value)
        else:
            name, text = {REF: ("ref", f"{value:08}"), CHOICE: ("choice", str(value))}.get(slot, ("", ""))
        return INTENTS[intent], self.names[domain], name, "" if intent == codes.REQUEST else text

    def _cells(self, number: int) -> NDArray[np.int32]:
        rows = self.domains[number].rows
        cells = np.zeros((len(rows), MAX_SLOTS), np.int32)
        for slot, name in enumerate(self.slots[number]):
            found = {text: max(self.value_code(number, slot, text), 0) for text in {row.get(name, "") for row in rows}}
            cells[:, slot] = [code if (code := found[row.get(name, "")]) >= KNOWN else UNSET for row in rows]
        return cells


def _vocabulary(domain: Domain, name: str) -> list[str]:
    slot = domain.slots[name]
    if slot.time:
        return []
    texts = slot.values or [row[name] for row in domain.rows if name in row]
    return list({text.casefold(): text for text in reversed(texts)}.values())[::-1]


def _value_codes(slot: Slot, values: Sequence[str]) -> dict[str, int]:
    """Exact spellings come first, so that 1.5 and 15 stay apart."""
    exact = {text.casefold(): KNOWN + number for number, text in enumerate(values)}
    loose = {squeeze(text): code for text, code in exact.items() if squeeze(text)}
    aliases = {squeeze(alias): loose[squeeze(text)] for alias, text in slot.aliases.items() if squeeze(text) in loose}
    return aliases | loose | exact
