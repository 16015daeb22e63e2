"""What a message does in a negotiation: whether its speaker names a price, agrees, objects or leaves."""

import re
from typing import NamedTuple

from dialoop.tasks.bargain.bids import NEGATION, find_bid
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.prices import find_amounts, mask_amounts, plain

# A whole clause must agree, so that "I'll take it under consideration" does not.
_LEAD_IN = (
    r"(?:(?:ok|okay|yes|yeah|yep|sure|fine|alright|all right|great|then|well|and|so|i think|i guess|i suppose) )*"
)
_TRAILER = (
    r"(?: (?:then|now|today|thanks|thank you|(?:to|for|with) me|(?:(?:at|for|to|of|on) )?[$]|it|that|and .*|"
    r"(?:to |with )?(?:your|the|that|this)(?: [\w-]+)? (?:offer|price|terms|deal|counter\w*|proposal)))*\W*"
)
_COMMITS = re.compile(
    rf"{_LEAD_IN}(?:(?:(?:it'?s|it is|that'?s|we have|we've got|we got|you have|you'?ve got|"
    r"you got)(?: \w+sel\w+)? a )?deal|agreed?|(?:offer )?accept(?:ed)?|sold|done|done deal|deal done|(?:i'?m|"
    r"i am) happy with|(?:i|we)(?:'ll| will| gladly| can)? (?:accept|agree)|you got it|let'?s do|(?:i|we)(?:'ll|"
    rf" will|ll)? (?:take|buy)(?: them| the \w+)?|[$] it is|i(?: can|'ll| will| could) (?:do|pay|take) that){_TRAILER}"
)
_APPROVES = re.compile(
    rf"{_LEAD_IN}(?:(?:that price|that|it|this|[$]) ?)?"
    r"(?:(?:sounds|seems) (?:good|great|fair|fine|reasonable|perfect|like a (?:good |fair )?(?:deal|plan|price))|"
    r"(?<!it )(?:will |would |'ll )?works?|fair enough|"
    rf"(?:'?s|is) (?:fine|fair|acceptable|reasonable|ok|okay|perfect|a (?:good|fair|great) (?:deal|price))){_TRAILER}"
)
_NOD = r"\b(?:ok|okay|k|yes|yeah|yep|sure|fine|alright|perfect|great|i do)\b|\N{THUMBS UP SIGN}|\N{HANDSHAKE}"
_NODS = re.compile(rf"(?:{_NOD}|\b(?:thing|please|thanks|thank you|then|bye|see you(?: \w+)?)\b|\W)++")
_WILLING = re.compile(rf"{_NOD}|\b(?:good|fair|deal|agree|accept|willing|happy|buy|take|pay|do|then)\b")
_HAGGLES = re.compile(
    r"\b(?:nope|nah|no deal|reject|decline|too (?:much|high|low)|steep|pricey|expensive|lower|less|cheaper|discount|"
    r"better|negotia\w+|flexib\w+|wiggle|come down|breaker|outrageous|ridiculous|kidding|joking|actually)\b"
)
_DENIES = re.compile(rf"{NEGATION}(?! wait| bad| a problem)|\bno\b(?! problem| worries)")
_ASKS_PRICE = re.compile(
    r"\b(?:how much(?! (?:does it weigh|space|storage|memory|use))|lowest|bottom line|price|asking)\b"
)
_CONDITION = re.compile(r"\b(?:if|unless|otherwise|or|provided|as long as|maybe|think about)\b")
_LEAVES = re.compile(
    r"\b(?:(?:good ?)?bye|(?:not|no longer) interested|i(?:'ll| will| have to|'ll have to) pass|i'?m (?:out|"
    r"leaving)(?! of)|i quit|(?:look|looking|go|shop) elsewhere|forget it|walk(?:ing)? away|keep looking|"
    r"thanks anyway)\b"
)
_FIRM = re.compile(
    r"\b(?:final|last offer|firm|max|maximum|highest|most i|best i|all i (?:have|can|got)|as high as i|or leave it|"
    r"tops|my limit|(?:no|any) (?:higher|more))\b"
)


class Reading(NamedTuple):
    masked: str
    price: float | None
    agrees: bool
    objects: bool
    leaves: bool
    firm: bool


def read(text: str, listing: Listing, *, own: float | None, theirs: float | None, buyer: bool = True) -> Reading:
    """`own` and `theirs` are the two sides' standing prices."""
    lowered, amounts = plain(text), find_amounts(text, listing)
    stated, price = find_bid(lowered, amounts, listing, own, theirs, buyer)
    masked = mask_amounts(text, amounts, stated)
    closing = plain(masked).rpartition(" but ")[2]
    same = price == theirs if price is not None else all(amount.value == theirs for amount in amounts)
    agrees = same and _agrees(closing.replace("#", "$"), echoes=stated is not None)
    if stated and same and not stated.cued and (buyer or not agrees):  # it only repeats their price
        price, masked = None, mask_amounts(text, amounts, None)
    leaves = price is None and not agrees and bool(_LEAVES.search(closing)) and not _CONDITION.search(lowered)
    objects = not agrees and bool(_HAGGLES.search(closing) or _DENIES.search(closing) or _ASKS_PRICE.search(lowered))
    return Reading(masked, price, agrees, objects, leaves and "?" not in closing, bool(_FIRM.search(lowered)))


def _agrees(closing: str, echoes: bool) -> bool:
    """`echoes` says that the message stands behind the other side's own price."""
    if _HAGGLES.search(closing) or _CONDITION.search(closing):
        return False
    stated = [each for each in re.findall(r"[^.!?]+[.!?]?", closing) if not _DENIES.search(each)]
    clauses = [clause.strip() for each in stated for clause in re.findall(r"[^.!,;:]+", each)]
    if any(_COMMITS.fullmatch(clause) for clause in clauses if "?" not in clause):
        return True
    if "?" in closing or _DENIES.search(closing):  # "Sounds good" before a question or a doubt is only politeness
        return False
    nods = _NODS.fullmatch(closing) and re.search(_NOD, closing)
    return bool(nods or (echoes and _WILLING.search(closing)) or any(map(_APPROVES.fullmatch, clauses)))
