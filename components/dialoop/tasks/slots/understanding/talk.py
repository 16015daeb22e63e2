"""What the bot remembers for the sake of text, beside the tracker's state: enough to make sense of "yes"."""

from dataclasses import dataclass, field

import numpy as np

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.acts import KNOWN
from dialoop.tasks.slots.kernel import Record
from dialoop.tasks.slots.ontology import Ontology

_KEPT_ACTS = 8
_ACTS = [("count", "i4"), ("items", "i4", (_KEPT_ACTS, 4))]
TALK = np.dtype(
    [
        ("said", _ACTS),  # the last acts of the last reply
        ("guess", [("count", "i4"), ("items", "i4", (1, 4))]),  # what a "yes" would stand for
        ("deferred", "i4"),  # 1 + a domain that was brought up together with another, and is still to come
        ("misses", "i4"),  # messages in a row that were not understood
    ]
)


def remember(talk: Record, said: Record) -> None:
    kept = said["items"][: said["count"]][-_KEPT_ACTS:]
    talk["said"]["count"], talk["said"]["items"][: len(kept)] = len(kept), kept


@dataclass
class Understood:
    """What came of a message in text."""

    acts: list[Act] = field(default_factory=list)  # for the tracker
    moves: tuple[int, ...] = ()  # the reply is the first of these actions that is legal; the policy's choice if none is
    holds: bool = False  # the dialogue stays where it is, and the bot's open question is put again
    repeats: bool = False  # and so is the rest of its last reply
    preface: str = ""
    alone: bool = False  # the preface is the whole reply
    guess: Act | None = None
    deferred: str | None = None
    missed: bool = False
    handoff: bool = False


@dataclass(frozen=True)
class Situation:
    """One conversation's state and talk, by name."""

    ontology: Ontology
    state: Record
    talk: Record

    @property
    def domain(self) -> str:
        return self.ontology.names[self.state["active"]] if self.state["active"] >= 0 else ""

    @property
    def said(self) -> list[Act]:
        return self.ontology.decode(self.talk["said"])

    def of(self, name: str, column: str) -> int:
        return int(self.state[column][self.ontology.names.index(name)])

    def belief(self, name: str) -> dict[str, str]:
        """What the user has asked for in a domain; "unknown" for a value that the database lacks."""
        d = self.ontology.names.index(name)
        codes = enumerate(self.state["belief"][d].tolist())
        return {self.ontology.slots[d][slot]: self.ontology.value_text(d, slot, code) for slot, code in codes if code}

    def row(self, name: str) -> dict[str, str]:
        """The row in focus, if there is one."""
        d, row = self.ontology.names.index(name), self.of(name, "focus")
        codes = enumerate(self.ontology.db.cells[row].tolist() if row >= 0 else ())
        return {
            self.ontology.slots[d][at]: self.ontology.value_text(d, at, code) for at, code in codes if code >= KNOWN
        }

    def elsewhere(self, name: str, slot: str, text: str = "") -> str | None:
        """A slot's value in another domain: one that `text` names, else the one in hand, else any."""
        domains, called = self.ontology.schema.domains, self.ontology.schema.domains[name].slots[slot].label or slot
        others = [other for other in domains if other != name and self.of(other, "opened")]
        for other in sorted(others, key=lambda other: (other not in text.casefold(), other != self.domain)):
            values = self.belief(other) | (self.row(other) if self.of(other, "offered") else {})
            for found, value in values.items():
                named = called in (found, domains[other].slots[found].label)
                if named and self.ontology.knows(("inform", name, slot, value)):
                    return value
        return None
