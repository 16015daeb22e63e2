"""Turns that hold no value: small talk, yes and no, and messages that were not understood."""

from dialoop.core.dialogue import Act
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.talk import Situation, Understood
from dialoop.tasks.slots.wording import is_flag, label, listing, statement

MOST_MISSES = 3
_REMARKS = {"greet": "Hello!", "thank": "You are welcome.", "chat": "Thank you, all is well here.", "repeat": ""}


def respond(intent: str, situation: Situation) -> Understood:
    ontology, name, said = situation.ontology, situation.domain, situation.said
    last, guess = {act[0] for act in said}, ontology.decode(situation.talk["guess"])
    asked = [slot for kind, _, slot, _ in said if kind == "request"]
    key = ontology.schema.domains[name].key if name else None
    rows = [act for act in said if act[0] == "select" and act[2] == key] if len(said) == 2 else []
    if intent == "bye" or (intent == "negate" and "reqmore" in last and not situation.talk["misses"]):
        return Understood([("bye", "general", "", "")], (menu.BYE,))
    if intent == "human":
        return Understood(holds=True, alone=True, preface="Of course. I will pass you to a person.", handoff=True)
    if intent == "affirm" and guess:
        return Understood(guess)
    if intent == "negate" and guess:
        return Understood(holds=True, preface="All right.")
    if intent in ("first", "second", "shrug") and len(rows) == 2 and rows[0][2] == rows[1][2]:
        return Understood([("inform", *rows[intent == "second"][1:])])
    if intent == "affirm" and len(asked) == 1 and is_flag(ontology, name, asked[0]):
        return Understood([("inform", name, asked[0], "yes")])
    if intent in ("shrug", "negate") and asked:
        return _shrug(asked, situation)
    if intent == "negate" and {"select", "offerbook"} & last and len(rows) != 2:
        return Understood(holds=True, alone=True, preface="Sorry. Please tell me what should be different.")
    if name and (intent == "another" or (intent == "negate" and {"recommend", "select"} & last)):
        if situation.of(name, "matches") > 1 and situation.of(name, "focus") >= 0:
            return Understood(moves=(menu.NARROW, menu.SELECT) if rows else (menu.SELECT, menu.NARROW))
        return Understood(
            holds=True, alone=True, preface="That is all I have like that. What shall I look for instead?"
        )
    if intent == "describe" and name and situation.of(name, "focus") >= 0:
        return Understood(moves=(menu.DESCRIBE,))
    if intent in ("affirm", "shrug") and {"select", "offerbook", "recommend"} & last:
        return Understood([("inform", name, "", "")])
    if intent == "repeat" and said and not asked:
        return Understood(holds=True, repeats=True)
    if intent in ("drop", "negate"):
        return Understood(moves=(menu.ASK_MORE,), preface="All right.")
    if intent == "affirm" and "reqmore" in last:
        return Understood(holds=True, alone=True, preface=f"{_offer(situation)} What do you need?")
    if intent in _REMARKS and (name or intent == "thank"):
        return Understood(holds=True, preface=_REMARKS[intent])
    if intent == "affirm" and name:
        return Understood(holds=True)
    return Understood(
        holds=True, preface=f"{_REMARKS.get(intent, 'I am a bot.' * (intent == 'help'))} {_offer(situation)}"
    )


def not_understood(situation: Situation, question: str = "", guess: Act | None = None) -> Understood:
    if situation.talk["misses"] + 1 >= MOST_MISSES:
        sorry = "I am sorry, I still do not understand. I will pass you to a person."
        return Understood(holds=True, alone=True, preface=sorry, handoff=True)
    asked = any(act[0] in ("request", "offerbook") for act in situation.said)
    sorry = f"Sorry, I did not understand that. {question or ('' if asked else _offer(situation))}"
    return Understood(holds=True, alone=bool(question), preface=sorry, guess=guess, missed=True)


def meaning(act: Act, ontology: Ontology) -> str:
    """What follows "Do you mean"."""
    intent, name, slot, value = act
    domain = ontology.schema.domains[name]
    if value:
        return f"that {statement(ontology, name, slot, value)}"
    if intent == "request":
        return f"that I should make the {domain.booking}" if slot == "ref" else f"to ask for the {label(domain, slot)}"
    return f"that you need help with the {name}"


def indefinite(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"


def _shrug(asked: list[str], situation: Situation) -> Understood:
    name = situation.domain
    domain = situation.ontology.schema.domains[name]
    if optional := [slot for slot in asked if not {"required", "detail"} & {*domain.slots[slot].roles}]:
        return Understood([("inform", name, slot, "dontcare") for slot in optional])
    needed = listing([label(domain, slot) for slot in asked])
    if situation.talk["misses"] + 1 >= MOST_MISSES - 1:
        sorry = f"Without the {needed} I cannot go on, so I will pass you to a person."
        return Understood(holds=True, alone=True, preface=sorry, handoff=True)
    return Understood(holds=True, preface=f"I cannot go on without the {needed}.", missed=True)


def _offer(situation: Situation) -> str:
    topics = [indefinite(name) for name in situation.ontology.names]
    return f"I can help with {listing(topics, 'or')}."
