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
    r"(?: (?:then|now|today|thanks|thank you|cash|(?:to|for|with) me|(?:(?:at|for|to|of|on) )?[$]|(?:for )?it|that|"
    r"(?:to |with |at )?(?:your|the|that|this)(?: [\w-]+)? (?:offer|price|terms|deal|counter\w*|proposal)))*\W*"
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
_ECHOES = re.compile(
    rf"{_LEAD_IN}(?:(?:i|we)(?:'ll|'d| will| can| could| would)? (?:pay|do|offer|go(?: to| with)?|give)(?: you)? )?"
    rf"[$]{_TRAILER}"
)
_NOD = r"\b(?:ok|okay|k|yes|yeah|yep|sure|fine|alright|perfect|great|i do)\b|\N{THUMBS UP SIGN}|\N{HANDSHAKE}"
_NODS = re.compile(rf"(?:{_NOD}|\b(?:thing|please|thanks|thank you|then|see you(?: \w+)?)\b|\W)++")
_POLITE = re.compile(  # as often a no as a yes
    r"(?:that'?s |that is |it'?s )?(?:ok|okay|alright|fine)(?:\W+(?:thanks|thank you|see you))+\W*|"
    r"(?:(?:that|it)(?:'?s| is) (?:ok|okay)|it(?:'?s| is) fine)\W*|[$] ?\.\.+"
)
# What may stand beside a yes without adding to the terms.
_WHEN = r"(?: (?:now|today|tonight|tomorrow|soon|then|this \w+|(?:on )?\w+day|(?:at|around) \d[\d ]*(?:[ap]m)?))*"
_HARMLESS = re.compile(
    rf"{_LEAD_IN}(?:good|cool|awesome|excellent|wonderful|well|oh|cheers|(?:good ?)?bye|you win|no (?:problem|worries)|"
    r"thank(?:s| you)(?: (?:so|very) much| a lot| again|\W+name)?|(?:i )?can'?t wait|\W*name|"
    r"(?:a |nice )?(?:pleasure )?doing business(?: with you)?|have a \w+ (?:day|one)|"
    r"(?:i don'?t need|no need for) (?:a |the )?(?:bag|box|receipt|delivery)|no need to (?:wrap|deliver) it|"
    r"(?:call|text|email) me(?: on| at)?(?: \[\w+)?|(?:what'?s|what is|send me) (?:the|your) address|"
    r"(?:(?:when|where) (?:can|do|should|shall) (?:i|we)|i(?:'ll| will| can)) "
    rf"(?:(?:come )?(?:pick it up|get it|collect it)|come(?: by| over)?|be there|meet|pay)|see you){_WHEN}\W*"
)
_GRUMBLES = re.compile(r"\b(?:more than i|steep|pricey|expensive|high|a lot|a stretch|hard bargain)\b")
_RETRACTS = re.compile(
    r"(?<!n't )(?<!cant )\bwait\b|\b(?:hold on|hang on|never ?mind|scratch that|take (?:that|it) back|cancel|"
    r"changed my mind|second thoughts?)\b"
)
_WILLING = re.compile(rf"{_NOD}|\b(?:good|fair|deal|agree|accept|willing|happy|buy|take|pay|do|then)\b")
_HAGGLES = re.compile(
    r"\b(?:nope|nah|no deal|reject|decline|too (?:much|high|low)|steep|pricey|expensive|lower|less|cheaper|discount|"
    r"better|negotia\w+|flexib\w+|wiggle|come down|breaker|outrageous|ridiculous|kidding|joking|actually)\b"
)
_DENIES = re.compile(rf"{NEGATION}(?! wait| bad| a problem)|\bno\b(?! problem| worries)")
_ASKS_PRICE = re.compile(
    r"\b(?:how much(?! (?:does it weigh|space|storage|memory|use))|lowest|bottom line|price|asking)\b"
)
_CONDITION = re.compile(
    r"\b(?:if|unless|otherwise|or|provid(?:ed|ing)|(?:as|so) long as|assuming|on (?:\w+ )?condition|subject to|"
    r"depend\w+|maybe|think (?:about|it over)|let me (?:check|think|ask|see|talk)|get back to you|let you know)\b"
)
_BYE = re.compile(r"\b(?:good ?)?bye\b")
_LEAVES = re.compile(
    r"\b(?:(?:not|no longer) interested(?! in the)|i(?:'ll| will| have to|'ll have to) pass(?! by)|i'?m (?:out|"
    r"leaving)(?! of)|i quit|(?:look|looking|go|shop) elsewhere|forget it|walk(?:ing)? away|(?<!need to )keep looking"
    r"(?! for an? (?!better|cheaper))|thanks anyway|"
    r"(?:found|bought) (?:another(?: one)?|one elsewhere|something else)(?=[.!,]|$))\b"
)
_FIRM = re.compile(
    r"\b(?:final|last offer|firm|max|maximum|highest|most i|best i|all i (?:have|can|got)|as high as i|or leave it|"
    r"tops|my limit|(?:no|any) (?:higher|more))\b"
)


class Reading(NamedTuple):
    masked: str
    price: float | None
    agrees: bool
    accepts: bool  # it agrees and says nothing else, so it may make a deal
    objects: bool
    leaves: bool
    firm: bool


def read(text: str, listing: Listing, *, own: float | None, theirs: float | None, buyer: bool = True) -> Reading:
    """`own` and `theirs` are the two sides' standing prices."""
    lowered, amounts = plain(text), find_amounts(text, listing)
    stated, price = find_bid(lowered, amounts, listing, own, theirs, buyer)
    masked = mask_amounts(text, amounts, stated)
    whole = plain(masked).replace("#", "$")
    opening, _, closing = whole.rpartition(" but ")
    same = price == theirs if price is not None else all(amount.value == theirs for amount in amounts)
    conditional = bool(_CONDITION.search(whole))
    open_to_it = same and not conditional and not _HAGGLES.search(closing)
    agrees = open_to_it and _agrees(whole, closing, echoes=stated is not None)
    restates = open_to_it and price is not None and "$" in closing and not _BYE.search(whole)
    accepts = (agrees or restates) and _says_only_yes(opening, closing, listing)
    if stated and same and not stated.cued and (buyer or not agrees):  # it only repeats their price
        price, masked = None, mask_amounts(text, amounts, None)
    parting = whole if all(map(_is_assent, _clauses(closing))) else closing  # "I'll pass, but thanks"
    leaves = price is None and not agrees and not conditional and "?" not in closing and _parts(parting)
    objects = not agrees and bool(_HAGGLES.search(closing) or _DENIES.search(closing) or _ASKS_PRICE.search(lowered))
    return Reading(masked, price, agrees, accepts, objects, leaves, bool(_FIRM.search(lowered)))


def _agrees(whole: str, closing: str, echoes: bool) -> bool:
    """`echoes` says that the message stands behind the other side's own price."""
    for clause in reversed(_clauses(closing)):  # the last word counts
        if _commits(clause):
            return True
        if not _HARMLESS.fullmatch(clause) and any(each.search(clause) for each in (_DENIES, _RETRACTS, _LEAVES)):
            return False
    if "?" in closing or _parts(whole):  # "Sounds good" before a question or a goodbye is only politeness
        return False
    nods = _NODS.fullmatch(closing) and re.search(_NOD, closing)
    approves = any(map(_APPROVES.fullmatch, _clauses(closing)))
    return bool(nods or approves or (echoes and _WILLING.search(closing)))


def _says_only_yes(opening: str, closing: str, listing: Listing) -> bool:
    """Terms can be put in endless ways, so each clause must be of a kind that is known to hold none."""
    ours = {"offer", "deal", "price", "item", *re.findall(r"\w+", plain(f"{listing.title} {listing.category}"))}
    if _POLITE.fullmatch(closing) or set(re.findall(r"\b(?:take|buy) the (\w+)", closing)) - ours:
        return False
    grumbles = all(_GRUMBLES.search(clause) or _is_assent(clause) for clause in _clauses(opening))
    return grumbles and all(map(_is_assent, _clauses(closing)))


def _is_assent(clause: str) -> bool:
    kinds = (_COMMITS, _APPROVES, _ECHOES, _NODS)
    return bool(_HARMLESS.fullmatch(clause)) or ("?" not in clause and any(kind.fullmatch(clause) for kind in kinds))


def _commits(clause: str) -> bool:
    return "?" not in clause and bool(_COMMITS.fullmatch(clause))


def _parts(text: str) -> bool:
    return bool(_LEAVES.search(text) or _BYE.search(text))


def _clauses(text: str) -> list[str]:
    return [clause for each in re.split(r"[.!,;:]| and | - |(?<=\?)", text) if (clause := each.strip())]
