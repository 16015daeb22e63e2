"""Template replies: a sentence for each run of acts with one intent and domain."""

from collections.abc import Sequence
from itertools import groupby

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.ontology import Ontology, squeeze
from dialoop.tasks.slots.schema import Domain

_GENERAL = {
    "reqmore": "Is there anything else I can help with?",
    "greet": "Hello, how can I help?",
    "welcome": "You are welcome.",
    "bye": "Thank you, and goodbye.",
}
INDIFFERENT, UNKNOWN = "flexible", "unknown"
_MOST_OPTIONS = 6


def word(acts: Sequence[Act], ontology: Ontology) -> str:
    sentences, several = [], len({act[1] for act in acts} - {"general"}) > 1
    for (intent, name), run in groupby(acts, key=lambda act: act[:2]):
        pairs = [(slot, value) for _, _, slot, value in run]
        sentence = _GENERAL.get(intent, "") if name == "general" else _sentence(intent, name, pairs, ontology)
        sentences.append(f"About the {name}: {sentence}" if several and intent not in _GENERAL else sentence)
    return " ".join(sentences)


def listing(parts: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def label(domain: Domain, slot: str) -> str:
    return (domain.slots[slot].label or slot) if slot in domain.slots else {"ref": "reference"}.get(slot, slot)


def options(ontology: Ontology, name: str, slot: str) -> list[str]:
    """The values to choose from, where they are few. One customer's record is never an option for another."""
    values = ontology.vocabulary(name, slot)
    return values if 1 < len(values) <= _MOST_OPTIONS and slot != ontology.schema.domains[name].key else []


def is_flag(ontology: Ontology, name: str, slot: str) -> bool:
    """Whether a slot holds only yes or no, so that its label names something that a row has or lacks."""
    values = ontology.vocabulary(name, slot)
    return 0 < len(values) <= 2 and all(value.casefold() in ("yes", "no") for value in values)


def statement(ontology: Ontology, name: str, slot: str, value: str) -> str:
    called = label(ontology.schema.domains[name], slot)
    if value.casefold() in ("yes", "no") and is_flag(ontology, name, slot):
        return f"it has {'no ' if value.casefold() == 'no' else ''}{called}"
    return f"the {called} is {INDIFFERENT if value == 'dontcare' else value if squeeze(value) else UNKNOWN}"


def _sentence(intent: str, name: str, pairs: list[tuple[str, str]], ontology: Ontology) -> str:
    domain, (slot, value) = ontology.schema.domains[name], pairs[0]
    if intent == "request":
        return _question(name, [slot for slot, _ in pairs], ontology)
    if intent == "offerbook" and not slot:
        return f"Would you like me to make the {domain.booking}?"
    if intent == "nobook":
        return f"Sorry, the {domain.booking} was unsuccessful."
    if intent == "recommend" and len(pairs) == 1:
        return f"I recommend {value}." if domain.offer else f"I have found {label(domain, slot)} {value}."
    if intent == "nooffer":
        looked_up = domain.key is not None and "required" in domain.slots[domain.key].roles
        return f"Sorry, I can find no such {label(domain, domain.key or '') if looked_up else name}."
    if intent == "book":
        return f"Your {domain.booking} is confirmed."
    if slot == "choice" and len(pairs) == 1:
        return f"I have {value} to choose from."
    if intent == "select" and len(pairs) == 2 and all(slot == domain.key for slot, _ in pairs):
        return f"Would you prefer {listing([value for _, value in pairs], 'or')}?"
    if intent == "offerbook" and slot in domain.slots and "concession" in domain.slots[slot].roles:
        return f"I can offer you {value}. Would that settle it?"
    stated = listing([statement(ontology, name, slot, value) for slot, value in pairs])
    if intent in ("select", "offerbook"):
        return f"To check{' your ' + domain.booking if intent == 'offerbook' else ''}: {stated}."
    return f"{stated[0].upper()}{stated[1:]}."


def _question(name: str, slots: list[str], ontology: Ontology) -> str:
    parts = []
    for slot in slots:
        called, choices = label(ontology.schema.domains[name], slot), options(ontology, name, slot)
        if is_flag(ontology, name, slot):
            parts.append(f"whether you need {called}")
        else:
            parts.append(f"the {called} ({listing(choices, 'or')})" if choices else f"the {called}")
    return f"Could you tell me {listing(parts)}?"
