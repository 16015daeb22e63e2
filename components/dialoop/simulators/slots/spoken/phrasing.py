"""A simulated user's acts as made-up sentences, from the schema's wordings and from ones that fit any schema."""

import random
import re
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

import yaml

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lessons import SAME, UNKNOWN
from dialoop.tasks.slots.understanding.lexicon import Lexicon, key_of
from dialoop.tasks.slots.understanding.quantities import NUMBERS
from dialoop.tasks.slots.wording import is_flag, label, listing

_HELD_OUT = 5  # every fifth wording of a list


@cache
def _stock() -> dict[str, list[str]]:
    stock = yaml.load(Path(__file__).with_name("phrases.yaml").read_bytes(), yaml.BaseLoader)
    concepts = stock.pop("concepts").items()
    return {**stock, **{f"about {word}": questions for words, questions in concepts for word in words.split("|")}}


class Phrasing:
    def __init__(self, ontology: Ontology, rng: random.Random, held_out: bool = False) -> None:
        """Users who are `held_out` use only the wordings that the others never do."""
        self.ontology, self.rng, self._held_out = ontology, rng, held_out
        self._plain = {name: self._unmistakable(name) for name in ontology.names}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.ontology, "user")

    def say(self, acts: Sequence[Act], domain: str = "", asked: Collection[str] = ()) -> str:
        """`domain` is the one in hand, and `asked` holds the slots that the bot has just asked about."""
        sentences = []
        for name, run in groupby(acts, key=lambda act: act[1]):
            own = list(run)
            told = [(slot, value) for intent, _, slot, value in own if intent == "inform" and slot]
            if name != "general" and (name != domain or ("inform", name, "", "") in own):
                sentences.append(self._open(name, told))
            sentences += [self._answer(intent) for intent, *_ in own if intent not in ("inform", "request")]
            clauses = [self.clause(name, *pair, name == domain and [pair[0]] == [*asked]) for pair in told]
            sentences += [_sentence(self.rng.choice((", ", " and ", ". ", " ")).join(clauses))] if clauses else []
            sentences += self._questions(name, [slot for intent, _, slot, _ in own if intent == "request"])
        return " ".join(sentences)

    def stock(self, kind: str, *own: Sequence[str], **fields: str) -> str:
        """A wording of this kind. The schema's `own`, where it has some, are taken more often than not."""
        usable = [each for wordings in own for each in self._usable(wordings)]
        if usable and (not kind or self.rng.random() < 0.6):
            return self.rng.choice(usable).replace("{}", fields.get("value", ""))
        return self.rng.choice(self._usable(_stock()[kind])).format(**fields)

    def clause(self, name: str, slot: str, value: str, answers: bool = False) -> str:
        spec, called = self.ontology.schema.domains[name].slots[slot], self._called(name, slot)
        if value in ("dontcare", SAME):
            return self.stock(value, label=called, thing=self.rng.choice(self.ontology.names))
        if is_flag(self.ontology, name, slot):
            return self.stock("has" if value.casefold() == "yes" else "lacks", label=called)
        if self._usable(spec.sayings.get(value, ())) and self.rng.random() < 0.35:
            return self.stock("", spec.sayings[value])
        plain = answers or (slot in self._plain[name] and value != UNKNOWN)
        phrases = [phrase if plain or value != UNKNOWN or len(phrase) > 9 else "" for phrase in spec.phrases]
        kind = "bare" if plain and self.rng.random() < 0.75 else "labelled"
        return self.stock(kind, phrases, label=called, value=self.spell(name, slot, value))

    def spell(self, name: str, slot: str, value: str) -> str:
        """One of the ways to write a value."""
        spec, chance = self.ontology.schema.domains[name].slots[slot], self.rng.random()
        if value == UNKNOWN:
            return self.made_up(self.rng.choice(self.ontology.vocabulary(name, slot) or ["word"]))
        if spec.time and chance < 0.4 and (hour := int(value[:2])) < 24:
            return f"{(hour - 1) % 12 + 1}{value[2:].replace(':00', '')}{self.rng.choice(('', ' '))}{'ap'[hour > 11]}m"
        if value.isdigit() and int(value) < len(NUMBERS) and chance < 0.35:
            return NUMBERS[int(value)]
        aliases = [alias for alias, meant in spec.aliases.items() if meant == value] if chance < 0.35 else []
        return self.rng.choice(aliases or [value])

    def made_up(self, like: str) -> str:
        """A value that the database lacks."""
        if re.search(r"\d", like):
            return re.sub(r"\d+", lambda digits: f"9{self.rng.randrange(10 ** len(digits[0]))}", like)
        return "".join(self.rng.choice("bdfgklmnprstvz") + self.rng.choice("aeiou") for _ in range(3))

    def _answer(self, intent: str) -> str:
        """An offer is a question, so a plain yes or no will do as well."""
        plain = {"accept": "affirm", "reject": "negate"}.get(intent, intent)
        return self.stock(plain if self.rng.random() < 0.4 else intent)

    def _open(self, name: str, told: list[tuple[str, str]]) -> str:
        """Values that are worked into the sentence are taken out of `told`."""
        domain = self.ontology.schema.domains[name]
        thing = self.rng.choice((name, name, *domain.words))
        inside = [pair for pair in told if self._adjective(name, *pair)][:3]
        if domain.offer and inside and self.rng.random() < 0.6:
            told[:] = [pair for pair in told if pair not in inside]
            words = [self.spell(name, *pair) for pair in inside]
            alone = all(self._only_here(name, value) for _, value in inside[-1:]) and self.rng.random() < 0.5
            return self.stock("described", words=" ".join(words if alone else [*words, thing]))
        if len(domain.openers) >= _HELD_OUT:
            own = self._held_out or self.rng.random() < 0.85
            return self.stock("", domain.openers) if own else self.stock("topic", thing=thing)
        return self.stock("opener", domain.openers, thing=thing)

    def _questions(self, name: str, slots: list[str]) -> list[str]:
        if not slots:
            return []
        domain = self.ontology.schema.domains[name]
        if len(slots) > 1 and set(slots) <= domain.slots.keys() and self.rng.random() < 0.4:
            return [self.stock("question", label=listing([self._called(name, slot) for slot in slots]))]
        sentences = []
        for slot in slots:
            if slot == "ref":
                sentences.append(self.stock("book", booking=domain.booking))
                continue
            words = set(re.findall(r"\w+", f"{slot} {label(domain, slot)}".lower()))
            own = domain.slots[slot].questions
            common = [_stock().get(f"about {word}", ()) for word in sorted(words) if len(own) < _HELD_OUT]
            kind = "flag question" if is_flag(self.ontology, name, slot) else "question"
            sentences.append(self.stock(kind, own, *common, label=self._called(name, slot)))
        return sentences

    def _called(self, name: str, slot: str) -> str:
        domain = self.ontology.schema.domains[name]
        nouns = [word for word in domain.slots[slot].words if len(word) > 4 or word in label(domain, slot).split()]
        return self.rng.choice((label(domain, slot), label(domain, slot), slot, *nouns))

    def _usable(self, wordings: Sequence[str]) -> list[str]:
        return [each for at, each in enumerate(wordings, 1) if each and (at % _HELD_OUT == 0) == self._held_out]

    def _adjective(self, name: str, slot: str, value: str) -> bool:
        searched = "search" in self.ontology.schema.domains[name].slots[slot].roles
        return searched and slot in self._plain[name] and value not in ("dontcare", SAME, UNKNOWN, name)

    def _only_here(self, name: str, value: str) -> bool:
        """Whether a value shows which domain is meant."""
        return all(other == name for mention in self.lexicon.find(value) for other, _ in mention.readings)

    def _unmistakable(self, name: str) -> set[str]:
        """The slots whose values need no label: few of them are numbers, or values of another slot."""
        slots = self.ontology.schema.domains[name].slots
        given = [slot for slot, spec in slots.items() if spec.searchable or "detail" in spec.roles]
        keys = {slot: set(map(key_of, self.ontology.vocabulary(name, slot)[:1000])) for slot in given}
        plain = set()
        for slot, own in keys.items():
            shared = {"yes", "no", *map(str, range(100))}.union(*(keys[other] for other in keys if other != slot))
            if len(own & shared) < len(own) / 2:
                plain.add(slot)
        return plain


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
