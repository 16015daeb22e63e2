"""Sets aside the readings that a message's own words rule out: refusals, and what a question does not imply."""

import re
from collections.abc import Sequence

from dialoop.core.dialogue import Act
from dialoop.tasks.slots.understanding.paraphrases import Reading
from dialoop.tasks.slots.understanding.talk import Situation
from dialoop.tasks.slots.wording import is_flag

_REFUSED = re.compile(  # what comes just before a value that is not wanted
    r"((?<!why )\bnot|\bnothing|\binstead of|\brather than|\banything but|\bexcept"
    r"|(\bnot|n.?t) (want|like|need|looking for|do|make))( (in|on|an?|the|too|any))* $",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[^.!?]*\?")
_NO = re.compile(r"\bno $", re.IGNORECASE)  # "no red" refuses, and "no friday" may be a correction without its comma
_FORBIDS = r"\b(do ?n.?t|do not|not|never|no need to|no longer)( (want|wish|need|to|you|going|ever))* {}"


def screen(readings: Sequence[Reading], text: str, situation: Situation) -> tuple[list[Reading], set[str]]:
    """The readings that stand, and the errands that the user forbids."""
    refused = {each.act[3] for each in readings if each.end > each.start and _REFUSED.search(text, 0, each.start)}
    refused |= {each.act[3] for each in readings if _is_declined(each, text, situation)}
    # An errand is named by a noun, which its verb begins like: "don't cancel", "do not return".
    errands = [name for name, domain in situation.ontology.schema.domains.items() if domain.book == 1]
    forbidden = {name for name in errands if re.search(_FORBIDS.format(re.escape(name[:5])), text, re.IGNORECASE)}
    wanted = [each for each in readings if each.act[3] not in refused and each.act[1] not in forbidden]
    wanted = [_at_home(each, wanted, text, situation) for each in wanted if not _is_imagined(each, text, situation)]
    return wanted, forbidden


def _is_declined(reading: Reading, text: str, situation: Situation) -> bool:
    """A value after "no", unless it answers a question or a proposal of the bot's."""
    _, name, slot, value = reading.act
    prompted = (
        any(act[1:3] == (name, slot) for act in situation.said) or slot in situation.belief(name) if slot else True
    )
    plain = bool(value) and not prompted and not is_flag(situation.ontology, name, slot)
    return plain and reading.end > reading.start and _NO.search(text, 0, reading.start) is not None


def _is_imagined(reading: Reading, text: str, situation: Situation) -> bool:
    """A question implies no detail of a booking: to ask when one is paid back does not choose the card."""
    implied = bool(reading.act[3]) and reading.end == reading.start and has_role(reading.act, "detail", situation)
    return implied and _QUESTION.match(text, reading.start) is not None


def _at_home(reading: Reading, readings: Sequence[Reading], text: str, situation: Situation) -> Reading:
    """A question that the domain in hand can answer stays there, unless the message turns to the other domain."""
    intent, name, slot, value = reading.act
    home = (intent, situation.domain, slot, value)
    if intent != "request" or not situation.domain or not has_role(home, "attribute", situation):
        return reading
    opened = any(each.act[:2] == ("inform", name) and each.probability >= 0.5 for each in readings)
    errand = situation.ontology.schema.domains[name].book == 1
    return reading._replace(act=home) if errand and not opened and name[:6] not in text.casefold() else reading


def has_role(act: Act, role: str, situation: Situation) -> bool:
    spec = situation.ontology.schema.domains[act[1]].slots.get(act[2])
    return spec is not None and role in spec.roles
