"""Users' goals. A goal's outline comes from the corpus or the schema; its values are drawn afresh from the database."""

import json
import random
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialoop.core.errors import InputError
from dialoop.core.settings.method import SimulatorSettings
from dialoop.tasks.slots.acts import KNOWN, OTHER
from dialoop.tasks.slots.database import Database, search
from dialoop.tasks.slots.kernel import Record, kernel
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import MAX_SLOTS

MAX_PARTS = 3
GOAL = np.dtype(
    [
        ("parts", "i4"),
        *((name, "i4", MAX_PARTS) for name in ("domain", "asks", "least")),  # least: concession steps demanded
        ("books", "i2", MAX_PARTS),  # i2 leaves no padding, whose stray bytes would change the file's digest
        ("hopeless", "i2", MAX_PARTS),  # the first try matches nothing
        ("wanted", "i4", (MAX_PARTS, MAX_SLOTS)),  # constraints and booking details
        ("tried", "i4", (MAX_PARTS, MAX_SLOTS)),  # what the user says first; it may match nothing
    ],
    align=True,
)
_SCHEMA_SHARE = 0.25  # of goals, so that domains and slots that are rare in the corpus are still met


class Outline(NamedTuple):
    """One domain of a goal, without values. The sets are bit masks over the domain's slots."""

    domain: int
    constrains: int
    asks: int
    books: bool
    fails: bool


def read_outlines(goals: Iterable[str | None], ontology: Ontology) -> list[list[Outline]]:
    """From the `goal` column of a corpus: JSON lists of {domain, constraints, asks, books, fails}."""
    outlines = []
    for goal in filter(None, goals):
        parts = []
        for part in json.loads(goal):
            if part["domain"] in ontology.names:
                d = ontology.names.index(part["domain"])
                constrains, asks = (
                    sum(1 << place for place, slot in enumerate(ontology.slots[d]) if slot in part[key])
                    for key in ("constraints", "asks")
                )
                parts.append(Outline(d, constrains, asks, part["books"], part["fails"]))
        outlines.append(parts)
    return outlines


def describe_goal(goal: Record, ontology: Ontology) -> str:
    """The inverse of `read_outlines`, with the values too."""
    parts = []
    for part, d in enumerate(goal["domain"][: goal["parts"]].tolist()):
        slots, wanted = list(enumerate(ontology.slots[d])), goal["wanted"][part].tolist()
        parts.append(
            {
                "domain": ontology.names[d],
                "constraints": {name: ontology.value_text(d, at, wanted[at]) for at, name in slots if wanted[at]},
                "asks": [name for at, name in slots if goal["asks"][part] >> at & 1],
                "books": bool(goal["books"][part]),
                "fails": bool(goal["hopeless"][part]),
            }
        )
    return json.dumps(parts)


def draw_goals(
    ontology: Ontology, outlines: Sequence[Sequence[Outline]], settings: SimulatorSettings, count: int, seed: int
) -> NDArray[Any]:
    """[count] of GOAL. Every goal can be met."""
    if unknown := set(settings.domains) - set(ontology.names):
        raise InputError(f"simulator.domains: there is no '{unknown.pop()}'. Choose from {', '.join(ontology.names)}.")
    allowed = [d for d, name in enumerate(ontology.names) if not settings.domains or name in settings.domains]
    size = min(settings.domains_per_goal or 0, len(allowed))
    usable = [kept for goal in outlines if (kept := [part for part in goal if part.domain in allowed][:MAX_PARTS])]
    usable = [goal[: size or None] for goal in usable if len(goal) >= size]
    drawer, goals = _Drawer(ontology, random.Random(seed)), np.zeros(count, GOAL)
    for goal in goals:
        from_corpus = usable and drawer.rng.random() > _SCHEMA_SHARE
        parts = drawer.rng.choice(usable) if from_corpus else drawer.outline(allowed, size)
        goal["parts"] = len(parts)
        for number, part in enumerate(parts):
            drawer.fill(goal, number, part)
    return goals


@kernel
def count_matches(db: Database, d: int, wanted: NDArray[np.int32]) -> int:
    return search(db, d, wanted, -1)[0]


class _Drawer:
    def __init__(self, ontology: Ontology, rng: random.Random) -> None:
        self.ontology, self.rng = ontology, rng
        names = ontology.db.domains.dtype.names or ()
        self._domains = [{name: entry[name].tolist() for name in names} for entry in ontology.db.domains]

    def outline(self, allowed: list[int], size: int) -> list[Outline]:
        rng, specs = self.rng, self.ontology.domains
        size = size or rng.choices((1, 2, 3), self.ontology.schema.goal_sizes)[0]
        parts = []
        for d in sorted(allowed, key=lambda d: -(rng.random() ** (1 / specs[d].weight)))[:size]:
            domain = self._domains[d]
            key = domain["search"] & 1 << domain["key"] if domain["key"] >= 0 else 0
            constrains = key if key and rng.random() < 0.2 else self._some(domain["search"] & ~key, rng.randint(1, 4))
            books = rng.random() < specs[d].book
            asks = self._some(domain["attribute"] & ~constrains, rng.randint(0, 1) if books else rng.randint(1, 3))
            parts.append(Outline(d, constrains, asks, books, rng.random() < 0.2))
        return parts

    def fill(self, goal: Record, number: int, part: Outline) -> None:
        rng, domain = self.rng, self._domains[part.domain]
        row = self.ontology.db.cells[domain["first_row"] + rng.randrange(domain["rows"])].tolist()
        books = part.books and domain["bookable"]
        given = part.constrains & domain["search"] | domain["required"] | (domain["detail"] if books else 0)
        wanted = goal["wanted"][number]
        for slot in _members(given):
            if domain["exact"] >> slot & 1 or not row[slot]:
                in_table = (domain["exact"] | domain["earliest"] | domain["latest"]) >> slot & 1
                wanted[slot] = row[slot] if in_table else self._any_value(domain, slot)
            else:  # a quarter of an hour, on the side of the row's time that it matches from
                quarter = (row[slot] - KNOWN) // 15 + rng.randint(1, 4) * (1 if domain["latest"] >> slot & 1 else -1)
                wanted[slot] = KNOWN + 15 * max(quarter, 0)
        asks = part.asks & domain["attribute"] & ~(given & domain["exact"])
        if not asks and not books:
            asks = self._some(domain["attribute"] & ~given, rng.randint(1, 2))
        goal["domain"][number], goal["asks"][number], goal["books"][number] = part.domain, asks, books
        if domain["concession"] >= 0:
            goal["least"][number] = rng.randint(1, domain["vocabulary"][domain["concession"]])
        goal["tried"][number] = wanted
        if (part.fails or rng.random() < 0.08) and (changeable := _members(given & domain["exact"])):
            self._mislead(goal["tried"][number], part, changeable)
            goal["hopeless"][number] = not count_matches(self.ontology.db, part.domain, goal["tried"][number])

    def _mislead(self, tried: NDArray[np.int32], part: Outline, changeable: list[int]) -> None:
        """Change a constraint: to one that fails, or, for a user who will think again, to any other."""
        slot = self.rng.choice(changeable)
        for _ in range(4 if part.fails else 1):
            tried[slot] = self._any_value(self._domains[part.domain], slot)
            if not count_matches(self.ontology.db, part.domain, tried):
                return
        if part.fails:
            tried[slot] = OTHER  # a value that the database has never heard of

    def _any_value(self, domain: dict[str, Any], slot: int) -> int:
        size = domain["vocabulary"][slot]
        return KNOWN + (self.rng.randrange(size) if size else 15 * self.rng.randrange(8 * 4, 22 * 4))

    def _some(self, slots: int, most: int) -> int:
        members = _members(slots)
        return sum(1 << slot for slot in self.rng.sample(members, min(most, len(members))))


def _members(slots: int) -> list[int]:
    return [slot for slot in range(slots.bit_length()) if slots >> slot & 1]
