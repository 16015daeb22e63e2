"""Recovers a reply's acts from its words alone. Simulated users hear with it, and generated replies must pass it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lexicon import Lexicon, Mention, key_of
from dialoop.tasks.slots.wording import INDIFFERENT, UNKNOWN, is_flag, label

_CUES = {
    "nobook": r"\b(booking|reservation) (was|is) (unsuccessful|not)|\b(unable|not able) to (book|reserve|make)",
    "nooffer": r"\b(find|have|are|is) no (?!free)|n.t (have|find|seem)|\bnot (have|find|finding|seem)|\bnothing matches"
    r"|\bno (match|result)",
    "book": r"\b(is|was|are) (now )?(confirmed|successful|booked|reserved|complete)|\b(have|ve|i) (successfully )?"
    r"(booked|reserved)|\bable to (book|reserve)",
    "offerbook": r"(would you like|do you want|shall i|should i|can i|may i)\b.*\b(book|reserv|ticket|seat|make the)",
    "reqmore": r"\b(anything|something) (else|more|further)|\b(further|more) (help|assistance)|\bbe all\b|\bwhat else",
    "bye": r"\bgoodbye|\bbye\b|\bhave an? \w+ (day|trip|stay|time|night|evening)|\benjoy\b",
    "welcome": r"\byou(.re| are|r) (\w+ )?welcome",
    "greet": r"\bhow (can|may) i help",
}
_SIGNS = {intent: re.compile(pattern, re.IGNORECASE) for intent, pattern in _CUES.items()}
_GENERAL = ("reqmore", "bye", "welcome", "greet")
_CHECK = re.compile(r"\s*(to check|(just )?to confirm|do you mean)", re.IGNORECASE)
_ASKS = re.compile(r"\?|\b(need to know|please (tell|give|provide|specify))", re.IGNORECASE)
_LINK = re.compile(r"(?: (?:number|is|are|will be|of|at|by|the))*\W*", re.IGNORECASE)
_VAGUE = re.compile(rf" is ({INDIFFERENT}|{UNKNOWN})\b")
_SENTENCE = re.compile(r"[^.?!]+[.?!]*")
_ASIDE = re.compile(r"\([^()]*\)")
Cue = tuple[int, int, str]  # start, end, slot


class Listening:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.lexicon = ontology, Lexicon(ontology, "agent")
        self._cues = {name: _cue_pattern(ontology, name) for name in ontology.names}
        self._about = re.compile(rf"\s*About the ({'|'.join(map(re.escape, ontology.names))}):")
        labels = (label(domain, slot) for domain in ontology.domains for slot in domain.slots)
        # Words that are values somewhere, and that replies also need as plain words: "the hotel", "free parking".
        self._plain = {"one", *map(key_of, ontology.names)}
        self.terms = {*self._plain, *(key_of(word) for each in labels for word in each.split())}
        self.hear = lru_cache(maxsize=1 << 14)(self._hear)

    def says(self, text: str, acts: Sequence[Act]) -> bool:
        """Whether somebody who has only the words would take them for these acts, and no others."""
        name = next((act[1] for act in acts if act[1] != "general"), self.ontology.names[0])
        return self._gist(self.hear(text, name)) == self._gist(acts)

    def _hear(self, text: str, name: str) -> tuple[Act, ...]:
        """`name` is the domain that the listener has in mind. What stands in brackets is an aside, and no act."""
        mentions = [each for each in self.lexicon.find(text) if each.exact]
        masked = list(text)
        for each in mentions:  # a name may hold a full stop or a bracket
            masked[each.start : each.end] = re.sub(r"[.?!()]", " ", text[each.start : each.end])
        plain, acts = _ASIDE.sub(lambda aside: " " * len(aside[0]), "".join(masked)), list[Act]()
        for sentence in _SENTENCE.finditer(plain):
            name = about[1] if (about := self._about.match(sentence[0])) else name
            start, end = sentence.start() + (about.end() if about else 0), sentence.end()
            inside = [each for each in mentions if start <= each.start < end and plain[each.start] != " "]
            acts += self._sentence(plain, start, end, inside, name)
        return tuple(dict.fromkeys(acts))

    def _sentence(self, text: str, start: int, end: int, mentions: list[Mention], name: str) -> Iterator[Act]:
        pattern, slots = self._cues[name]
        cues = [(*found.span(), slots[int(found.lastindex or 0) - 1]) for found in pattern.finditer(text, start, end)]
        mentions = [m for m in mentions if not any(a <= m.start and m.end <= b for a, b, _ in cues)]
        cues = [cue for cue in cues if not any(m.start <= cue[0] < m.end for m in mentions)]
        words = text[start:end]
        for each in mentions:
            words = words.replace(text[each.start : each.end], "#") if each.end - each.start > 12 else words
        signs = [intent for intent, sign in _SIGNS.items() if sign.search(words)]
        if {"nooffer", "nobook"} & {*signs}:
            yield signs[0], name, "", ""
            return
        checks, asks = bool(_CHECK.match(words)), bool(_ASKS.search(words))
        told = [found for each in mentions if (found := self._value(text, each, cues, name))]
        for first, last, slot in cues:
            if vague := _VAGUE.match(text, last):
                told.append((slot, "dontcare" if vague[1] == INDIFFERENT else UNKNOWN))
            elif is_flag(self.ontology, name, slot) and (checks or not asks):
                told.append((slot, "no" if re.search(r"(\bno|\bnot \w+|n.t \w+) $", text[start:first]) else "yes"))
        yield from ((intent, "general" if intent in _GENERAL else name, "", "") for intent in signs)
        domain = self.ontology.schema.domains[name]
        choice = sum(slot == domain.key for slot, _ in told) > 1
        for slot, value in told:
            roles = domain.slots[slot].roles if slot in domain.slots else ()
            offered = "concession" in roles or (checks and "detail" in roles)
            yield "offerbook" if offered else "select" if checks or choice else "inform", name, slot, value
        for first, last, slot in cues if asks and not checks and not signs else ():
            givable = slot in domain.slots and (domain.slots[slot].searchable or "detail" in domain.slots[slot].roles)
            if givable and last - first > 2 and slot not in dict(told):
                yield "request", name, slot, ""

    def _value(self, text: str, mention: Mention, cues: list[Cue], name: str) -> tuple[str, str] | None:
        """The slot that a value belongs to is the one named next to it, or else the only one that it fits."""
        written = text[mention.start : mention.end]
        fits = {
            slot: value
            for (domain, slot), value in mention.readings.items()
            if domain == name and (slot in ("ref", "choice") or self.ontology.knows(("inform", name, slot, value)))
        }
        near = [slot for _, last, slot in cues if last <= mention.start and _LINK.fullmatch(text, last, mention.start)]
        near += [slot for first, _, slot in cues if 0 <= first - mention.end <= 1]
        if {key_of(written), key_of(written).removesuffix("s")}.isdisjoint(self._plain):
            near += ["choice", *(slot for _, last, slot in reversed(cues) if last <= mention.start)]
            near += [self.ontology.schema.domains[name].key or "", *fits]
        return next(((slot, fits[slot]) for slot in near if slot in fits), None)

    def _gist(self, acts: Sequence[Act]) -> set[tuple[str, ...]]:
        gist: set[tuple[str, ...]] = set()
        for intent, name, slot, value in acts:
            if intent in ("nooffer", "nobook") or not slot:
                gist |= {(intent,)} if intent not in ("inform", "select", "recommend", "welcome") else set()
            else:
                gist.add(
                    ("inform" if intent == "recommend" else intent, name, slot, key_of(value) or UNKNOWN * bool(value))
                )
        return gist


def _cue_pattern(ontology: Ontology, name: str) -> tuple[re.Pattern[str], list[str]]:
    """The words that name a domain's slots, longest first, and the slot of each."""
    domain = ontology.schema.domains[name]
    cues = {word: slot for slot, spec in domain.slots.items() for word in spec.words}
    cues |= {"reference": "ref", "reference number": "ref"} | {slot: slot for slot in domain.slots}
    cues |= {label(domain, slot): slot for slot in domain.slots}
    stems = {word.removesuffix("e").removesuffix("s"): slot for word, slot in cues.items()}
    order = sorted(stems, key=len, reverse=True)
    groups = "|".join(f"({re.escape(stem)}(?:e|es|s|se|ing)?)" for stem in order)
    return re.compile(rf"(?<!\w)(?:{groups})(?!\w)", re.IGNORECASE), [stems[stem] for stem in order]
