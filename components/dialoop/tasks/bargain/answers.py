"""Answers to questions about the item. They quote the listing, which is all that the bot knows."""

import re

from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.prices import find_amounts, plain
from dialoop.text.numerals import find_numerals

AVAILABLE, UNKNOWN = "It's still available.", "I only know what the listing says, and it doesn't cover that."
OPEN = "I'm open to a reasonable bid."
_ASKS = re.compile(r"\?|\btell me\b|^(?:how|what|is|are|does|do|has|have|any|when|where|why|which)\b")
_STILL_THERE = re.compile(r"\b(?:available|for sale|still (?:have|selling|got|there|up))\b")
_NEGOTIABLE = re.compile(r"^[^$#]*\b(?:negotia\w+|flexib\w+|wiggle|lowest|firm)\b[^$#]*$")
_NOT_ABOUT_IT = re.compile(
    r"[$#]|\b(?:price|lower|lowest|less|deal|offer|discount|negotia\w+|flexib\w+|budge|wiggle|cheaper|better|best|"
    r"how much|how are|how's|come down|firm|you (?:think|say|there)|meet|split|sound|(?:that|it) work for)\b"
)
_GENERAL = re.compile(r"\b(?:tell me|more about|details|describe|info\w*)\b")
_RELATED = {
    "condition": "condition shape new scratch dent damage wear work used mint clean crack broken wrong issue problem",
    "age": "old age year month bought purchased",
    "mileage": "mile mileage odometer",
    "size": "size big large small dimension inch feet tall wide sqft square cm",
    "extras": "include included come accessorie extra",
    "delivery": "deliver delivery pick pickup ship shipping",
    "pets": "pet dog cat",
    "parking": "parking garage carport",
}
_TOPIC = {word: topic for topic, words in _RELATED.items() for word in words.split()}
_COMMON = frozenset(
    "the and you your are was were has have had does did any anything how what when where why which who can could "  # noqa: SIM905
    "would will this that there they them with for from about been many much long also just still not get all".split()
)
_UNQUOTABLE = re.compile(
    r"[\[\]$€£@\"]|www|http|\w\.[a-z]{2}|\b(?:call|text|e-?mail|contact|phone number|dm|whatsapp|visit|price\w*|firm|"
    r"obo|offers?|deal|accept\w*|sold|floor price|lowest|minimum)\b"
)
_LONGEST = 160


def answer(masked: str, listing: Listing, *, numbers: bool) -> str:
    """What is said before the reply; empty if nothing was asked. `numbers` lets the quotation hold any."""
    sentences = [each.strip() for each in re.findall(r"[^.!?]+[.!?]*", plain(masked))]
    questions = [each for each in sentences if _ASKS.search(each)]
    said = [AVAILABLE] if any(map(_STILL_THERE.search, questions)) else []
    said += [OPEN] if any(map(_NEGOTIABLE.search, questions)) else []
    asked = " ".join(each for each in questions if not _NOT_ABOUT_IT.search(each) and not _STILL_THERE.search(each))
    if not (terms := _terms(asked)):
        return " ".join(said)
    terms -= _terms(listing.title) - _RELATED.keys()
    facts = [each for each in re.split(r"(?<=[.!?]) ", listing.description) if _may_be_quoted(each, listing)]
    best = max(facts, key=lambda fact: len(terms & _terms(fact)), default="")
    if not (terms & _terms(best) or (best and _GENERAL.search(asked))):
        return " ".join([*said, UNKNOWN])
    if not numbers and any(not numeral.spelled for numeral in find_numerals(best)):
        return " ".join([*said, "The listing has the details on that."])
    return " ".join([*said, f'The listing says: "{best}"'])


def _may_be_quoted(fact: str, listing: Listing) -> bool:
    return 3 < len(fact) <= _LONGEST and not _UNQUOTABLE.search(fact.lower()) and not find_amounts(fact, listing)


def _terms(text: str) -> set[str]:
    words = {
        re.sub(r"(?<=ch)es$|(?<!s)s$", "", word)
        for word in re.findall(r"[a-z]{3,}|cm\b", text.lower())
        if word not in _COMMON
    }
    return words | {_TOPIC[word] for word in words if word in _TOPIC}
