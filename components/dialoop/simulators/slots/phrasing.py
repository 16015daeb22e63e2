"""A simulated user's acts as sentences, from the schema's phrases where it has them."""

import random
from collections.abc import Sequence

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.wording import label

_STOCK = {
    "bye": ("That is all, thanks.", "Thank you, goodbye.", "Great, bye."),
    "accept": ("All right, I will take that.", "That will do.", "Fine, agreed."),
    "reject": ("That is not good enough.", "You can do better than that.", "No, I expect more."),
}


def speak_aloud(acts: Sequence[Act], schema: Schema, opened: set[str], rng: random.Random) -> str:
    """`opened` holds the domains that have come up in the dialogue, and is added to."""
    sentences = []
    for intent, name, slot, value in acts:
        if intent in _STOCK:
            sentences.append(rng.choice(_STOCK[intent]))
            continue
        domain = schema.domains[name]
        if name not in opened or not slot:
            sentences.append(rng.choice(domain.openers or (f"I am looking for a {name}.", f"I need a {name}.")))
            opened.add(name)
        if slot == "ref":
            sentences.append(rng.choice((f"Please go ahead with the {domain.booking}.", "Can you arrange that?")))
        elif slot and intent == "request":
            sentences.append(rng.choice(domain.slots[slot].questions or (f"What is the {label(domain, slot)}?",)))
        elif slot and value == "dontcare":
            sentences.append(
                rng.choice((f"Any {label(domain, slot)} is fine.", f"I do not mind the {label(domain, slot)}."))
            )
        elif slot:
            clause = rng.choice(domain.slots[slot].phrases or (f"the {label(domain, slot)} should be {{}}",))
            clause = clause.replace("{}", value)
            sentences.append(f"{clause[0].upper()}{clause[1:]}.")
    return " ".join(sentences)
