"""From a reader's uncertain readings to the acts that the tracker gets, or to a question in return."""

import re
from collections import defaultdict
from collections.abc import Sequence

from dialoop.core.dialogue import Act
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.understanding.lessons import SAME, UNKNOWN
from dialoop.tasks.slots.understanding.paraphrases import Reading, is_named
from dialoop.tasks.slots.understanding.screening import has_role, screen
from dialoop.tasks.slots.understanding.social import indefinite, meaning, not_understood, respond
from dialoop.tasks.slots.understanding.talk import Situation, Understood
from dialoop.tasks.slots.wording import is_flag, label, listing, statement

_DOUBT = 0.4  # of the confidence: a reading below it is not worth a question
_MOST_LISTED = 12
_NOT_YET = (menu.ASK_REQUIRED, menu.ASK_DETAILS, menu.CONFIRM)  # replies that stop short of a booking
_SMALL_TALK = ("greet", "thank", "chat", "help", "drop", "repeat")
_HARMLESS = 0.6  # of the confidence: a wrong guess at small talk costs little
_CLAUSE = re.compile(r"[.?!;,]+\s|\b(?:and|also|plus|then|but|as well as)\b", re.IGNORECASE)
_ASKS = re.compile(r"\b(can|could|may) i\b|\bpossible to\b|\bwhat (happens )?if\b", re.IGNORECASE)


def interpret(text: str, readings: Sequence[Reading], situation: Situation, confidence: float) -> Understood:
    wanted, forbidden = screen(readings, text, situation)
    sure, doubtful = _sift(wanted, situation, confidence)
    if forbidden and all(each.act[1] == "general" for each in sure):
        return respond("drop", situation)
    sure = _apart(sure, text)
    social = [each.act[0] for each in sorted(sure, key=lambda each: -each.probability) if each.act[1] == "general"]
    acts, unclear = _settle([each.act for each in sure if each.act[1] != "general"], text, situation)
    haggling = any(_is_concession(act, situation) for act in situation.said)
    if haggling and not any(act[1] != situation.domain for act in acts):
        verdicts = {"affirm": "accept", "thank": "accept", "negate": "reject", "another": "reject"}
        if verdict := next((verdicts[intent] for intent in social if intent in verdicts), None):
            return Understood([(verdict, situation.domain, "", ""), *(act for act in acts if act[2])])
    # "The first one" and the like can look like a search that names nothing.
    idle = all(act[1:3] == (situation.domain, "") for act in acts) and not unclear
    if social and (idle or "human" in social):
        return respond("human" if "human" in social else social[0], situation)
    if not acts and not unclear:
        return _guess(doubtful, situation)
    if acts == [("request", situation.domain, "ref", "")] and not situation.ontology.schema.domains[acts[0][1]].book:
        return Understood(holds=True, preface="Sorry, I cannot book or order that for you.")
    understood = _arrange(acts, situation)
    name = understood.acts[-1][1] if understood.acts else situation.domain
    # A doubtful value must not be passed over where it would replace one that a booking is about to use.
    details = [each.act for each in doubtful if each.act[:2] == ("inform", name) and each.end > each.start]
    held = situation.belief(name) if name else {}
    unclear += [act for act in details if held.get(act[2], act[3]) != act[3] and has_role(act, "detail", situation)]
    if again := next((act for act in unclear if act[1] == name or not understood.acts), None):
        _ask_again(again, understood, situation)
    inferred = [each.act for each in sure if each.end == each.start and each.act in acts and each.act[3]]
    if (inferred := [act for act in inferred if has_role(act, "detail", situation)]) and not understood.moves:
        # What was not said in so many words is shown, and nothing is booked on it in the same breath.
        understood.preface = (
            f"(I take it that {listing([statement(situation.ontology, *act[1:]) for act in inferred])}.)"
        )
        understood.moves = _NOT_YET
    rekeyed = any(_is_private(act, situation) and act[1] == name and held.get(act[2], act[3]) != act[3] for act in acts)
    if rekeyed and situation.of(name, "wants") and not understood.moves:  # the details were given for another record
        understood.moves = (menu.NO_MATCH, *_NOT_YET)
    errand = bool(name) and situation.ontology.schema.domains[name].book == 1
    anew = name != situation.domain or (rekeyed and situation.of(name, "booked"))
    if errand and anew and not is_named(name, text.casefold(), {name: ""}):
        # Errands are easily taken for one another, so one that was only implied is shown before anything is booked.
        understood.preface = f"(I take it that this is about {indefinite(name)}.) {understood.preface}"
        slots = situation.ontology.schema.domains[name].slots.values()
        if not any("concession" in slot.roles for slot in slots):  # a settlement waits for a yes anyway
            understood.moves = understood.moves or (menu.NO_MATCH, *_NOT_YET)
    if errand and _ASKS.search(text) and not understood.moves:  # to ask whether one can is no order
        understood.moves = (menu.NO_MATCH, *_NOT_YET)
    return understood


def _sift(readings: Sequence[Reading], situation: Situation, confidence: float) -> tuple[list[Reading], list[Reading]]:
    """The readings to act on, with one value at most for each slot, and the doubtful ones."""
    written = [each for each in readings if each.end > each.start and each.probability >= confidence]
    best: dict[tuple[str, ...], Reading] = {}
    doubtful = []
    for each in readings:
        _, name, slot, value = each.act
        implied = bool(value) and each.end == each.start
        if implied and any(other.act[2] == slot or other.act[3] == value for other in written):
            continue
        # "A hotel" is seldom meant as a type of hotel, and a value that is only implied is easily imagined.
        wary = (value == name and name != situation.domain) or (implied and value != "dontcare")
        wary &= not is_flag(situation.ontology, name, slot) if value else False
        needed = 1 - (1 - confidence) / (5 if value == name else 2) if wary else confidence
        if each.probability >= (_HARMLESS * needed if each.act[0] in _SMALL_TALK else needed):
            rival = best.setdefault(each.act[:3], each)
            if rival.act != each.act and _is_private(each.act, situation):  # to pick could cancel the wrong order
                best[each.act[:3]] = each._replace(act=("inform", name, slot, UNKNOWN))
            elif _rank(each, situation) > _rank(rival, situation) - 0.05:
                best[each.act[:3]] = each
        elif each.probability >= _DOUBT * confidence and name != "general":
            doubtful.append(each)
    return sorted(best.values(), key=lambda each: each.start), doubtful


def _rank(reading: Reading, situation: Situation) -> float:
    return reading.probability + situation.ontology.knows(reading.act)


def _apart(sure: list[Reading], text: str) -> list[Reading]:
    """Two domains in one message are two clauses. Within one clause they are rival readings, and the likelier stays."""
    weights: dict[tuple[int, str], float] = defaultdict(float)
    clauses = [len(_CLAUSE.findall(text, 0, each.start)) for each in sure]
    for clause, each in zip(clauses, sure, strict=True):
        weights[clause, each.act[1]] += each.probability**4 * (each.act[1] != "general")
    kept = []
    for clause, each in zip(clauses, sure, strict=True):
        name = each.act[1]
        outdone = any(at == clause and weight > weights[at, name] for (at, _), weight in weights.items())
        alone = not each.act[2] and not any(other.act[1] == name and other.act[2] for other in sure)
        faint = alone and each.probability < 0.8 and any(weight > 0.6 for weight in weights.values())
        kept += [each] if name == "general" or not (outdone or faint) else []
    return kept


def _settle(acts: list[Act], text: str, situation: Situation) -> tuple[list[Act], list[Act]]:
    """Resolve references, and set aside the values that the bot must ask for again."""
    settled, unclear = [], []
    for intent, name, slot, value in acts:
        domain = situation.ontology.schema.domains[name]
        act = (intent, name, slot, situation.elsewhere(name, slot, text) or SAME if value == SAME else value)
        spec = domain.slots.get(slot)
        if spec and value not in ("", "dontcare") and not situation.ontology.knows(act):
            # Searching for what the database lacks is an honest "no match"; booking it would be a mistake.
            searched = spec.searchable and (spec.in_table or bool(spec.values_from))
            if not searched or act[3] == SAME or (value == UNKNOWN and _is_private(act, situation)):
                unclear.append(act)
                continue
        settled.append(act)
    return settled, unclear


def _arrange(acts: list[Act], situation: Situation) -> Understood:
    """The tracker attends to the domain named last. That should be the first new one; the next is kept for later."""
    names = list(dict.fromkeys(act[1] for act in acts))
    names.sort(key=lambda name: name == situation.domain)
    understood = Understood()
    for name in reversed(names):
        own = [act for act in acts if act[1] == name and act[2]]
        own += _implied(name, own, situation, understood)
        understood.acts += own or [("inform", name, "", "")]
    later = (name for name in names[1:] if name != situation.domain)
    understood.deferred = next(later, None)
    return understood


def _implied(name: str, acts: list[Act], situation: Situation, understood: Understood) -> list[Act]:
    """What a person means without saying so: that a return is to be made, or that older constraints have lapsed."""
    domain, held = situation.ontology.schema.domains[name], situation.belief(name)
    given = {slot: value for intent, _, slot, value in acts if intent == "inform" and domain.slots[slot].searchable}
    implied: list[Act] = []
    if domain.book == 1 and not situation.of(name, "opened") and all(act[0] != "request" for act in acts):
        implied.append(("request", name, "ref", ""))
    loose = [slot for slot in held if "search" in domain.slots[slot].roles and slot not in given]
    loose = [slot for slot in loose if held[slot] != "dontcare" and domain.slots[slot].in_table]
    failed = any(act[:2] == ("nooffer", name) for act in situation.said)
    lapsed = [slot for slot in loose if failed and held[slot] == UNKNOWN]
    if failed and given and all(held.get(slot) == value for slot, value in given.items()):
        lapsed = loose
    elif domain.key in given and held.get(domain.key) != given[domain.key] and situation.of(name, "offered"):
        return [*implied, *(("inform", name, slot, "dontcare") for slot in loose)]
    elif domain.key in loose and any(situation.row(name).get(s) != v != "dontcare" for s, v in given.items()):
        lapsed = [domain.key or ""]
    if lapsed:
        understood.preface = f"(I have left out the {listing([label(domain, slot) for slot in lapsed])}.)"
    return [*implied, *(("inform", name, slot, "dontcare") for slot in lapsed)]


def _ask_again(act: Act, understood: Understood, situation: Situation) -> None:
    _, name, slot, _ = act
    ontology, domain = situation.ontology, situation.ontology.schema.domains[name]
    values = ontology.vocabulary(name, slot)
    understood.acts = understood.acts or [("inform", name, "", "")]
    understood.moves = (menu.REQUEST + list(domain.slots).index(slot),)
    understood.preface = f"Sorry, I did not catch the {label(domain, slot)}."
    understood.missed = not any(each[2] for each in understood.acts)
    if 6 < len(values) <= _MOST_LISTED and slot != domain.key:
        understood.preface += f" (It can be {listing(values, 'or')}.)"


def _guess(doubtful: list[Reading], situation: Situation) -> Understood:
    """Put the likeliest reading to the user, who need only say yes."""
    ontology = situation.ontology
    usable = [each for each in doubtful if not each.act[3] or ontology.knows(each.act)]
    usable = [each for each in usable if each.act[2] or each.act[1] != situation.domain]
    if not usable:
        return not_understood(situation)
    act = max(usable, key=lambda each: (bool(each.act[2]), each.probability)).act
    return not_understood(situation, f"Do you mean {meaning(act, ontology)}?", act)


def _is_concession(act: Act, situation: Situation) -> bool:
    return act[0] == "offerbook" and has_role(act, "concession", situation)


def _is_private(act: Act, situation: Situation) -> bool:
    """Whether an act names one customer's record."""
    return has_role(act, "required", situation) and act[2] == situation.ontology.schema.domains[act[1]].key
