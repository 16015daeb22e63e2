"""Made-up messages with their acts, from which any schema learns to read, with or without a corpus.

They cover what the agenda user never does: small talk, a change of mind, two requests at once, typos and nonsense.
"""

import random
import re
from collections.abc import Sequence
from itertools import groupby

from dialoop.core.dialogue import Act
from dialoop.simulators.slots.spoken.phrasing import Phrasing
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lessons import SAME, SOCIAL, UNKNOWN, Lesson, setting
from dialoop.tasks.slots.understanding.lexicon import Value
from dialoop.tasks.slots.wording import is_flag
from dialoop.text.tokens import TokenEncoder

_KINDRED, _VAGUE = 45, ("dontcare", SAME, UNKNOWN)
_JOINS = (". ", ". ", " and ", ", and ", " and also ", ". Also ", ", plus ", " then ", " ", ", also ")
_CONTRACTIONS = (("I am ", "I'm "), ("I would ", "I'd "), ("do not", "don't"), ("t is ", "t's "), ("want to", "wanna"))


def make_lessons(ontology: Ontology, encoder: TokenEncoder, count: int, seed: int) -> tuple[list[Lesson], list[Value]]:
    """The lessons, and words that are like a slot's values and not among them: "pink", where the shop has only red."""
    teacher = _Teacher(ontology, random.Random(seed), encoder)
    lacking = [(*place, word) for place, words in teacher.lacking.items() for word in words]
    return [teacher.lesson() for _ in range(count)], lacking


class _Teacher(Phrasing):
    def __init__(self, ontology: Ontology, rng: random.Random, encoder: TokenEncoder) -> None:
        super().__init__(ontology, rng)
        self._words = sorted(word for word in encoder.words if word.isalpha() and word.isascii() and len(word) > 4)
        self.lacking: dict[tuple[str, str], list[str]] = {}
        for name, domain in ontology.schema.domains.items():
            terms = [
                name,
                *domain.words,
                *(word for slot, spec in domain.slots.items() for word in (slot, *spec.words)),
            ]
            for slot in sorted(self._plain[name].intersection(self._slots(name, "search")) - {domain.key}):
                if domain.slots[slot].sayings:  # its values are notions, whose kindred words are only near the topic
                    continue
                values = ontology.vocabulary(name, slot)[:50]
                stems = tuple(
                    word[:4].casefold() for each in (*terms, *values) for word in each.split() if len(word) > 2
                )
                kindred = (word for word in encoder.kindred(values, _KINDRED) if not word.startswith(stems))
                self.lacking[name, slot] = [word for word in kindred if not self.lexicon.find(word)]

    def lesson(self) -> Lesson:
        rng, names = self.rng, self.ontology.names
        domain = rng.choice(names) if rng.random() < 0.8 else ""
        before = self._reply(domain)
        asked = [slot for intent, _, slot, _ in before if intent == "request"]
        offered, chance = [act for act in before if act[0] == "offerbook"], rng.random()
        acts: list[Act] = []
        if offered and chance < 0.6:
            verdict = rng.choice(("accept", "reject"))
            text, acts = self.stock(verdict), [("affirm" if verdict == "accept" else "negate", "general", "", "")]
            if rng.random() < 0.3 and (more := self._asks(domain, 1)):
                text, acts = f"{text} {self.say(more, domain)}", acts + more
        elif chance < 0.18:
            text, acts = self.stock(kind := rng.choice(SOCIAL)), [(kind, "general", "", "")]
            if kind in ("bye", "thank", "help", "chat", "another", "drop") and rng.random() < 0.4:
                text = f"{self.stock('thank' if kind == 'bye' else 'before')} {text}"
        elif chance < 0.235:
            text = self._nonsense()
        elif chance < 0.29 and domain and (changed := self._change(domain)):
            text, acts = changed
        else:
            return self._errand(self._turn(domain, asked), domain, before)
        return Lesson(self._typed(text), acts, setting(domain, before))

    def spell(self, name: str, slot: str, value: str) -> str:
        chance, key = self.rng.random(), self.ontology.schema.domains[name].key
        if slot == key and value != UNKNOWN and chance < 0.2:  # part of a name, or a code's digits
            return re.sub(r"^[A-Za-z]+(?=\d{4})|(?<=\w{4}) \w+$", "", value)
        return super().spell(name, slot, value)

    def made_up(self, like: str) -> str:
        real = self._words and not re.search(r"\d", like) and self.rng.random() < 0.25
        return self.rng.choice(self._words) if real else super().made_up(like)

    def _errand(self, acts: list[Act], domain: str, before: list[Act]) -> Lesson:
        rng, parts, asked = self.rng, list[tuple[int, str]](), [act[2] for act in before if act[0] == "request"]
        text = f"{self.stock('before')} " if rng.random() < 0.2 else ""
        for name, run in groupby(acts, key=lambda act: act[1]):
            own = list(run)
            text = text.rstrip(".?!") + rng.choice(_JOINS) if parts else text
            parts.append((len(text), name))
            unsaid = rng.random() < 0.5 and any(self._shows(act, domain) for act in own)
            text += self._typed(self._inlined(own, name if unsaid else domain, asked))
        text = f"{text.rstrip('.')} {self.stock('after')}" if rng.random() < 0.1 else text
        return Lesson(text, acts, setting(domain, before), parts=parts)

    def _shows(self, act: Act, domain: str) -> bool:
        """Whether an act gives its domain away, so that a person need not name it."""
        _, name, slot, value = act
        holders = [each for each, slots in zip(self.ontology.names, self.ontology.slots, strict=True) if slot in slots]
        if not domain and holders[:1] == [name] and "required" in self.ontology.schema.domains[name].slots[slot].roles:
            return slot in self._plain[name]
        known = value in self.ontology.vocabulary(name, slot) and slot in self._plain[name]
        return self._only_here(name, value) if known else holders == [name] and not value and not domain

    def _inlined(self, acts: list[Act], domain: str, asked: list[str]) -> str:
        """A row's name may stand where "it" would: "how much is the Alder jacket"."""
        name = acts[0][1]
        spec = self.ontology.schema.domains[name]
        key = next((act for act in acts if act[:3] == ("inform", name, spec.key) and act[3] not in _VAGUE), None)
        if key and self.rng.random() < 0.6:
            text = self.say([act for act in acts if act != key] or [("inform", name, "", "")], domain, asked)
            if found := re.search(r"\b(?:it|something|(?:my|an|this) (\w+))\b(?! (?:is|was)\b)", text):
                noun = f"{found[1]} " if found[1] and self.rng.random() < 0.6 else ""
                return text[: found.start()] + noun + self.spell(*key[1:]) + text[found.end() :]
        return self.say(acts, domain, asked)

    def _reply(self, domain: str) -> list[Act]:
        """What the bot might just have said."""
        if not domain:
            return self.rng.choice(([], [("greet", "general", "", "")], [("reqmore", "general", "", "")]))
        if self.rng.random() < 0.4 and (slots := self._some(self._slots(domain, "search", "required", "detail"), 3)):
            return [("request", domain, slot, "") for slot in slots]
        if self.rng.random() < 0.5 and (concession := self._slots(domain, "concession")):
            return [("offerbook", domain, concession[0], "")]
        intents = ("inform", "recommend", "select", "nooffer", "book", "reqmore", "greet")
        return [(intent, domain, "", "") for intent in self._some(intents, 2)]

    def _turn(self, domain: str, asked: list[str]) -> list[Act]:
        rng, chance = self.rng, self.rng.random()
        others = [name for name in self.ontology.names if name != domain]
        if asked and chance < 0.65:
            more = self._acts(domain, False) if rng.random() < 0.25 else []
            answers = [self._inform(domain, slot) for slot in asked if rng.random() < 0.85 or len(asked) == 1]
            return answers + [act for act in more if act[2] and act[2] not in asked] or self._acts(domain, False)
        if domain and (not others or rng.random() < 0.62):
            acts = self._acts(domain, False)
            return acts + (self._acts(rng.choice(others), True) if others and rng.random() < 0.08 else [])
        return [
            act
            for name in rng.sample(others, min(len(others), 1 + (rng.random() < 0.22)))
            for act in self._acts(name, True)
        ]

    def _acts(self, name: str, opens: bool) -> list[Act]:
        rng, domain, chance = self.rng, self.ontology.schema.domains[name], self.rng.random()
        roles = ("search", "required", "detail") if rng.random() < 0.45 else ("search", "required")
        told = self._some(self._slots(name, *roles), 4) if chance < (0.6 if opens else 0.5) else []
        acts = [self._inform(name, slot) for slot in told]
        if rng.random() < (0.15 if told else 0.3 if opens else 0.8):
            acts += [act for act in self._asks(name, 3) if act[2] not in told]
        if not opens and rng.random() < (0.08 * bool(domain.book) if acts else 0.7):
            acts.append(("request", name, rng.choice(["ref", *self._slots(name, "concession") * 2]), ""))
        return acts or [("inform", name, "", "")]

    def _asks(self, name: str, most: int) -> list[Act]:
        return [("request", name, slot, "") for slot in self._some(self._slots(name, "attribute"), most)]

    def _inform(self, name: str, slot: str) -> Act:
        spec, chance = self.ontology.schema.domains[name].slots[slot], self.rng.random()
        value = self._value(name, slot)
        if chance < 0.08 and "search" in spec.roles:
            value = "dontcare"
        elif (
            0.08 < chance < (0.24 if "search" in spec.roles else 0.14)
            and not spec.time
            and not is_flag(self.ontology, name, slot)
        ):
            value = self.made_up(value) if re.fullmatch(r"\S*\d\S*", value) else UNKNOWN
        elif chance > 0.88 and (lacking := self.lacking.get((name, slot))):
            value = self.rng.choice(lacking)
        elif 0.24 < chance < 0.28 and not is_flag(self.ontology, name, slot):
            value = SAME
        return "inform", name, slot, value

    def _value(self, name: str, slot: str) -> str:
        values = self.ontology.vocabulary(name, slot)
        return self.rng.choice(values) if values else f"{self.rng.randrange(5, 23):02}:{self.rng.randrange(4) * 15:02}"

    def _change(self, name: str) -> tuple[str, list[Act]] | None:
        slots = [slot for slot in self._slots(name, "search", "required", "detail") if slot in self._plain[name]]
        if not slots:
            return None
        slot = self.rng.choice(slots)
        old, new = self._value(name, slot), self._value(name, slot)
        spelt = {"old": self.spell(name, slot, old), "new": self.spell(name, slot, new)}
        if old == new:
            return self.stock("refused", **spelt), [("another", "general", "", "")]
        return self.stock("changed", **spelt), [("inform", name, slot, new)]

    def _nonsense(self) -> str:
        if self.rng.random() < 0.6:
            return self.stock("noise")
        mash = "".join(self.rng.choices("asdfghjklqwertyuzxcvbn", k=self.rng.randint(3, 9)))
        return " ".join(self.rng.choice((mash, self.made_up(""))) for _ in range(self.rng.randint(1, 4)))

    def _typed(self, text: str) -> str:
        """As people type: contracted, often with no punctuation, and now and then with a slip."""
        rng = self.rng
        for written, spoken in _CONTRACTIONS:
            text = text.replace(written, spoken) if rng.random() < 0.4 else text
        if (chance := rng.random()) < 0.3:
            text = re.sub(r"[.?!]+ ", rng.choice((" ", ", ", " and ")), text).replace("'", rng.choice(("'", "")))
        text = (text.rstrip(".?!") or text) if chance < 0.55 else text
        if rng.random() < 0.1 and (words := list(re.finditer(r"[a-z]{6,}", text))):
            at = rng.choice(words).start() + rng.randint(1, 4)
            text = text[:at] + text[at + 1] + rng.choice(("", text[at])) + text[at + 2 :]
        return text

    def _slots(self, name: str, *roles: str) -> list[str]:
        return [slot for slot, spec in self.ontology.schema.domains[name].slots.items() if {*roles} & {*spec.roles}]

    def _some(self, items: Sequence[str], most: int) -> list[str]:
        return self.rng.sample(items, min(len(items), most, self.rng.choice((1, 1, 1, 2, 2, 3, 4))))
