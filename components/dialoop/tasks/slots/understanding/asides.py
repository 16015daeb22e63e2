"""Hints for a person who types, added in brackets after a reply. They are no acts, and change no state."""

from collections.abc import Sequence

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.understanding.talk import Situation
from dialoop.tasks.slots.wording import UNKNOWN, label, listing, options


def aside(said: Sequence[Act], situation: Situation) -> tuple[str, Act | None]:
    """The hint, if any, and what a "yes" to it would stand for."""
    name, intents = situation.domain, {act[0] for act in said}
    if not name:
        return "", None
    ontology, domain = situation.ontology, situation.ontology.schema.domains[name]
    if "nooffer" in intents:
        return _why_not(situation), None
    if domain.key and ("request", name, domain.key, "") in said and (known := situation.elsewhere(name, domain.key)):
        return f"(If it is {known} again, just say yes.)", ("inform", name, domain.key, known)
    later = ontology.names[situation.talk["deferred"] - 1] if situation.talk["deferred"] else name
    details = _listed(situation.belief(name), situation, "required", "detail") if "book" in intents else ""
    booked = f"(For {details}.)" if details else ""
    if later != name and intents <= {"book", "inform", "reqmore"}:
        return f"{booked} (You also mentioned the {later}. Say yes to go on to that.)", ("inform", later, "", "")
    untouched = not any(situation.of(name, column) for column in ("told", "asked", "booked", "wants"))
    if untouched and situation.of(name, "focus") >= 0 and intents <= {"recommend", "select", "reqmore", "greet"}:
        held = situation.belief(name)
        facts = [slot for slot, spec in domain.slots.items() if "attribute" in spec.roles and slot not in held]
        facts.sort(key=lambda slot: domain.slots[slot].searchable)
        choices = [f"for the {listing([label(domain, slot) for slot in facts[:4]], 'or')}"] if facts else []
        choices += [f"to make the {domain.booking}"] if domain.book else []
        return f"(You can ask me {', or '.join(choices)}.)" if choices else "", None
    return booked, None


def _why_not(situation: Situation) -> str:
    name = situation.domain
    domain = situation.ontology.schema.domains[name]
    held = {slot: value for slot, value in situation.belief(name).items() if domain.slots[slot].searchable}
    if domain.key in held and "required" in domain.slots[domain.key or ""].roles:
        return "(Please check it, and send it again.)"
    for slot in (slot for slot, value in held.items() if value == UNKNOWN and domain.slots[slot].in_table):
        known = options(situation.ontology, name, slot)
        return f"(I have none with that {label(domain, slot)}{f', only {listing(known)}' if known else ''}.)"
    return f"(I looked for {_listed(held, situation, 'search', 'required')}. You can change or drop any of these.)"


def _listed(held: dict[str, str], situation: Situation, *roles: str) -> str:
    domain = situation.ontology.schema.domains[situation.domain]
    slots = (slot for slot, value in held.items() if value != "dontcare" and {*roles} & {*domain.slots[slot].roles})
    return ", ".join(f"{label(domain, slot)}: {held[slot]}" for slot in slots)
