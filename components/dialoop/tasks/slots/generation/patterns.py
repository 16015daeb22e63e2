"""Replies without their values. A wording has {0}, {1}, ... where the values of its pattern's acts go."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.acts import INTENTS
from dialoop.tasks.slots.ontology import Ontology, squeeze
from dialoop.tasks.slots.understanding.lexicon import Lexicon, canonical, holding
from dialoop.tasks.slots.wording import INDIFFERENT, UNKNOWN, is_flag

HOLE = re.compile(r"\{(\d+)\}")


@dataclass(frozen=True)
class Pattern:
    key: str  # such as "hotel inform address {0}, phone {1}; general reqmore"
    valued: tuple[Act, ...]  # the act behind each hole

    @classmethod
    def of(cls, acts: Sequence[Act], ontology: Ontology) -> Self:
        known = [act for act in acts if act[0] in INTENTS and (act[1] in ontology.names or act[1] == "general")]
        valued, parts = list[Act](), []
        for (name, intent), run in groupby(sorted(known, key=_order), key=lambda act: (act[1], act[0])):
            items = []
            for act in (act for act in run if act[2]):
                if intent != "request" and name != "general" and is_flag(ontology, name, act[2]):
                    items.append(f"{act[2]} {act[3].casefold() or 'yes'}")
                elif act[3] in ("", "dontcare", UNKNOWN) or not squeeze(act[3]):
                    items.append(f"{act[2]} {INDIFFERENT if act[3] == 'dontcare' else UNKNOWN * bool(act[3])}".strip())
                else:
                    items.append(f"{act[2]} {{{len(valued)}}}")
                    valued.append(act)
            parts.append(f"{name} {intent} {', '.join(items)}".strip())
        return cls("; ".join(parts), tuple(valued))

    def fill(self, wording: str) -> str:
        return HOLE.sub(lambda hole: self.valued[int(hole[1])][3], wording)

    def named(self, wording: str) -> str:
        """With slot names in the holes, as in "[address]", which is how BLEU is computed on this task."""
        slots = [act[2].removeprefix("book ").replace(" ", "") for act in self.valued]
        return HOLE.sub(lambda hole: f"[{slots[int(hole[1])] if int(hole[1]) < len(slots) else 'value'}]", wording)

    def fits(self, wording: str) -> bool:
        """Whether a wording has each hole once, and no other."""
        return sorted(map(int, HOLE.findall(wording))) == list(range(len(self.valued)))

    def wording(self, text: str, lexicon: Lexicon, ontology: Ontology) -> str:
        """A reply with holes where these values were."""
        text = re.sub(r"[{}]", "", " ".join(text.split()))
        mentions, spans = lexicon.find(text), dict[int, tuple[int, int]]()
        for hole, act in sorted(enumerate(self.valued), key=lambda item: -len(item[1][3])):
            places = [mentions[at][:2] for at in holding(mentions, (act[1], act[2]), canonical(act, ontology))]
            places += [found.span() for found in re.finditer(rf"(?<!\w){re.escape(act[3])}(?!\w)", text, re.IGNORECASE)]
            free = (place for place in places if all(place[1] <= a or b <= place[0] for a, b in spans.values()))
            if place := next(free, None):
                spans[hole] = place
        for hole, (start, end) in sorted(spans.items(), key=lambda item: -item[1][0]):
            text = f"{text[:start]}{{{hole}}}{text[end:]}"
        return re.sub(r" (?=[.,?!;](?:\s|$)|n't\b|'\w)", "", text)  # MultiWOZ 2.1's text is tokenised


def prompt(pattern: Pattern, skill: str, heard: Sequence[Act]) -> str:
    """What the generator is conditioned on. The context is the user's last turn, as acts without their values."""
    context = dict.fromkeys(f"{intent} {slot}".strip() for intent, _, slot, _ in heard if intent in INTENTS)
    return f"{pattern.key}. skill: {skill}. user: {', '.join(list(context)[:3])}"


def _order(act: Act) -> tuple[bool, str, int, str]:
    return act[1] == "general", act[1], INTENTS.index(act[0]), act[2]
