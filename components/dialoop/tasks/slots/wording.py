"""Template replies: a sentence for each run of acts with one intent and domain."""

from collections.abc import Sequence
from itertools import groupby

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.schema import Domain, Schema

_GENERAL = {
    "reqmore": "Is there anything else I can help with?",
    "greet": "Hello, how can I help?",
    "welcome": "You are welcome.",
    "bye": "Thank you, and goodbye.",
}


def word(acts: Sequence[Act], schema: Schema) -> str:
    sentences = []
    for (intent, name), run in groupby(acts, key=lambda act: act[:2]):
        pairs = [(slot, value) for _, _, slot, value in run]
        sentences.append(_GENERAL.get(intent) or _sentence(intent, name, schema.domains[name], pairs))
    return " ".join(sentences)


def listing(parts: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def label(domain: Domain, slot: str) -> str:
    return (domain.slots[slot].label or slot) if slot in domain.slots else {"ref": "reference"}.get(slot, slot)


def _sentence(intent: str, name: str, domain: Domain, pairs: list[tuple[str, str]]) -> str:
    slot, value = pairs[0]
    stated = listing([f"the {label(domain, s)} is {'up to us' if v == 'dontcare' else v}" for s, v in pairs])
    if intent == "request":
        return f"Could you tell me the {listing([label(domain, slot) for slot, _ in pairs])}?"
    if intent == "recommend":
        return f"I recommend {value}." if domain.offer else f"I have found {label(domain, slot)} {value}."
    if intent == "nooffer":
        looked_up = domain.key is not None and "required" in domain.slots[domain.key].roles
        return f"Sorry, I can find no such {label(domain, domain.key or '') if looked_up else name}."
    if intent == "book":
        return f"Your {domain.booking} is confirmed."
    if slot == "choice":
        return f"I have {value} to choose from."
    if intent == "select" and len(pairs) == 2 and all(slot == domain.key for slot, _ in pairs):
        return f"Would you prefer {listing([value for _, value in pairs], 'or')}?"
    if intent == "offerbook" and "concession" in domain.slots[slot].roles:
        return f"I can offer you {value}. Would that settle it?"
    if intent in ("select", "offerbook"):
        return f"To check{' your ' + domain.booking if intent == 'offerbook' else ''}: {stated}."
    return f"{stated[0].upper()}{stated[1:]}."
