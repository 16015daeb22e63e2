"""MultiWOZ's several spellings of acts and goals, turned into the schema's."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

Annotation = Mapping[str, Sequence[Sequence[str]]]  # "Hotel-Inform" -> [[slot, value], ...]
State = Mapping[str, Mapping[str, str]]  # domain -> slot -> value

DOMAINS = ("restaurant", "hotel", "attraction", "train", "taxi", "hospital", "police")
_BOOKABLE = ("restaurant", "hotel", "train")
_SLOTS = {
    "addr": "address",
    "post": "postcode",
    "fee": "entrance fee",
    "entrancefee": "entrance fee",
    "none": "",
    "depart": "departure",
    "dest": "destination",
    "id": "train id",
    "trainid": "train id",
    "ticket": "price",
    "leave": "leave at",
    "leaveat": "leave at",
    "arrive": "arrive by",
    "arriveby": "arrive by",
    "car": "type",
    "car type": "type",
    "price": "price range",
    "pricerange": "price range",
    **{prefix + name: f"book {name}" for prefix in ("", "book") for name in ("day", "people", "stay", "time")},
}
_TRAIN_SLOTS = {"day": "day", "bookday": "day", "time": "duration", "price": "price"}


def slot_name(domain: str, slot: str) -> str:
    slot = slot.lower()
    return (_TRAIN_SLOTS.get(slot) if domain == "train" else None) or _SLOTS.get(slot, slot)


def convert(annotations: Sequence[Annotation]) -> list[list[list[str]]]:
    """The acts of each turn of one dialogue, which the user begins."""
    turns, booking = [], ""
    for number, annotation in enumerate(annotations):
        named = [(*name.lower().partition("-")[::2], pairs) for name, pairs in annotation.items()]
        booking = next((domain for domain, _, _ in reversed(named) if domain in _BOOKABLE), booking)
        acts = []
        for domain, intent, pairs in named:
            if domain == "booking":  # not a domain: it stands for whichever is being booked
                domain, intent = booking, "offerbook" if intent == "inform" else intent
            if intent == "thank" and number >= len(annotations) - 2:
                intent = "bye"
            if intent in ("book", "offerbooked") and domain:
                acts.append(["book", domain, "", ""])
                intent, pairs = "inform", [pair for pair in pairs if pair[0] != "none"]
            for slot, value in pairs if domain else ():
                empty = intent == "request" or value == "none"
                acts.append([intent, domain, slot_name(domain, slot), "" if empty else value])
        turns.append(acts)
    return turns


def acts_from_states(before: State, after: State, requested: Sequence[tuple[str, str]], last: bool) -> list[list[str]]:
    """A user's acts where only the dialogue state is annotated: what changed in it, and what was asked."""
    acts = [
        ["inform", domain, slot, value]
        for domain, values in after.items()
        for slot, value in values.items()
        if before.get(domain, {}).get(slot) != value
    ]
    acts += [["request", domain, slot, ""] for domain, slot in requested]
    return acts or ([["bye", "general", "", ""]] if last else [])


def written_goal(goal: Mapping[str, Any], user_acts: Sequence[Sequence[Sequence[str]]]) -> str | None:
    """From the instructions that a user of version 2.1 was given, in the order in which the domains came up."""
    order = list(dict.fromkeys([*(act[1] for turn in user_acts for act in turn), *DOMAINS]))
    parts = []
    for domain in (domain for domain in order if domain in DOMAINS and goal.get(domain)):
        part = goal[domain]
        values = {**part.get("info", {}), **{k: v for k, v in part.get("book", {}).items() if isinstance(v, str)}}
        constraints = {slot_name(domain, slot): value for slot, value in values.items()}
        asks = [slot_name(domain, slot) for slot in part.get("reqt", ())]
        parts.append(_part(domain, constraints, asks, bool(part.get("fail_info"))))
    return json.dumps(parts) if parts else None


def inferred_goal(user_acts: Sequence[Sequence[Sequence[str]]]) -> str | None:
    """From what the user said, where the instructions are not at hand. A changed constraint is taken to have failed."""
    said: dict[str, dict[str, list[str]]] = {}
    asked: dict[str, list[str]] = {}
    for intent, domain, slot, value in (act for turn in user_acts for act in turn):
        if domain in DOMAINS and slot:
            values = said.setdefault(domain, {})
            if intent == "request":
                asked.setdefault(domain, []).append(slot)
            elif value != "dontcare" and not (slot == "name" and values):  # a later name was the agent's idea
                values.setdefault(slot, []).append(value)
    parts = [
        _part(
            domain,
            {slot: history[-1] for slot, history in values.items()},
            list(dict.fromkeys(asked.get(domain, ()))),
            any(len(set(history)) > 1 for slot, history in values.items() if not slot.startswith("book ")),
        )
        for domain, values in said.items()
    ]
    return json.dumps(parts) if parts else None


def _part(domain: str, constraints: dict[str, str], asks: list[str], fails: bool) -> dict[str, Any]:
    books = any(slot.startswith("book ") for slot in constraints)
    return {"domain": domain, "constraints": constraints, "asks": asks, "books": books, "fails": fails}
