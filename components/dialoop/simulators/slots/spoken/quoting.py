"""A simulated user's acts in sentences that people wrote, with the goal's values in place of theirs."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from dialoop.core.dialogue import Act
from dialoop.simulators.slots.spoken.phrasing import Phrasing
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.lessons import Lesson
from dialoop.tasks.slots.understanding.lexicon import canonical, holding, key_of
from dialoop.tasks.slots.wording import is_flag, label

_Gist = tuple[str, str, str, str]  # an act, with "{}" for a value that is written out
_MOST_AT_ONCE = 5


class _Quotation(NamedTuple):
    text: str
    holes: list[tuple[int, int, str]]  # start, end and slot, from right to left
    answers: frozenset[str]  # slots that had just been asked about; it may make no sense otherwise


class Quoting(Phrasing):
    """Acts that nobody has put in words get held-out made-up ones. `spoken` counts the acts said in either way."""

    def __init__(self, ontology: Ontology, lessons: Iterable[Lesson]) -> None:
        super().__init__(ontology, random.Random(), held_out=True)
        self.spoken: Counter[str] = Counter()
        self._quotations: dict[tuple[bool, frozenset[_Gist]], list[_Quotation]] = defaultdict(list)
        for lesson in lessons:
            self._collect(lesson)

    def say(self, acts: Sequence[Act], domain: str = "", asked: Collection[str] = ()) -> str:
        name, sentences = acts[0][1], list[str]()
        opens = name not in (domain, "general") or all(act[0] == "inform" and not act[2] for act in acts)
        left = [act for act in acts if act[2] or act[0] != "inform"]
        while left or opens:
            sizes = range(min(len(left), _MOST_AT_ONCE), -1 if opens else 0, -1)
            parts = (part for size in sizes for part in combinations(left, size))
            part, fitting = next(
                ((part, found) for part in parts if (found := self._fitting(opens, name, part, asked))), ((), [])
            )
            if not fitting:
                self.spoken["made up"] += max(len(left), 1)
                return " ".join([*sentences, super().say(left or acts, "" if opens else name, asked)])
            text, holes, _ = self.rng.choice(fitting)
            values = {slot: value for intent, _, slot, value in part if intent == "inform"}
            for start, end, slot in holes:
                text = text[:start] + self.spell(name, slot, values[slot]) + text[end:]
            sentences.append(text)
            self.spoken["human"] += max(len(part), 1)
            left, opens = [act for act in left if act not in part], False
        return " ".join(sentences)

    def describe(self) -> str:
        if not (share := self.spoken["human"] / max(self.spoken.total(), 1)):
            return "Users spoke in synthetic wordings that were held out from training."
        return f"Users said {share:.0%} of their acts in held-out human sentences, and the rest in synthetic ones."

    def _fitting(self, opens: bool, name: str, acts: Sequence[Act], asked: Collection[str]) -> list[_Quotation]:
        gist = frozenset(map(self._gist, acts or [("inform", name, "", "")]))
        return [each for each in self._quotations.get((opens, gist), ()) if each.answers.issubset(asked)]

    def _gist(self, act: Act) -> _Gist:
        written = act[3] not in ("", "dontcare") and not is_flag(self.ontology, act[1], act[2])
        return (*act[:3], "{}" if written else act[3].casefold())

    def _collect(self, lesson: Lesson) -> None:
        """A sentence can be reused if it is about one domain, and its values are just those that its acts name."""
        acts, text = [act for act in lesson.acts or () if act[0] not in ("thank", "greet")], lesson.text
        names = {act[1] for act in acts}
        if len(names) != 1 or not names <= {"general", *self.ontology.names}:
            return
        (name,), mentions, holes = names, self.lexicon.find(text), []
        acts = [(*act[:3], canonical(act, self.ontology)) for act in acts if act[2] or len(acts) == 1]
        for _, _, slot, value in (act for act in acts if act[3] not in ("", "dontcare")):
            if is_flag(self.ontology, name, slot):
                words = (slot, label(self.ontology.schema.domains[name], slot).split()[-1])
                if not any(word in text.casefold().replace("-", "") for word in words):
                    return
            elif len(found := holding(mentions, (name, slot), value)) != 1:
                return
            else:
                holes.append((*mentions[found[0]][:2], slot))
        starts, harmless = {start for start, _, _ in holes}, (key_of(name), f"{key_of(name)}s", "one")
        stray = (each for each in mentions if each.start not in starts and each.exact)
        if len(starts) == len(holes) and all(key_of(text[each.start : each.end]) in harmless for each in stray):
            answers = frozenset(act[2] for act in acts if act[3] and f"request {act[2]}" in lesson.setting)
            opens = name != "general" and f"in {name}" not in lesson.setting
            self._quotations[opens, frozenset(map(self._gist, acts))].append(
                _Quotation(text, sorted(holes, reverse=True), answers)
            )
