"""What a message does in a negotiation: the price that its speaker stands behind, and whether they agree or leave."""

import re
from typing import NamedTuple

from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.prices import Amount, find_amounts, mask_amounts, plain

_SMALL, _SHORT = 0.2, 60  # in a long message, a sum below this share of the list price is a bid only if it says so
_NOT = r"(?:\b(?:not|never|no way|cannot|cant|wont|dont|couldnt|wouldnt)\b|n't\b)"
_CLAUSE = re.compile(r"[.!?;,](?!\d)| - |\b(?:but|so|however|though|although)\b|\b(?=(?:how|what) about)")
_LIMIT = re.compile(
    rf"(?:{_NOT}|\bno\b).*\b(?:than|then|over|above|beyond|past|exceed|below|under)(?: about| the| my)? $"
)
_REFUSED = re.compile(
    rf"(?<!why ){_NOT}(?: (?!(?:i|if|and|mind|you|high|low)\b)[\w']+){{0,6}} $|\b(?:instead of|rather than|from|"
    r"you(?:'re| are)? (?:said|want|wanted|have it \w+|quoted|ask|offered)|your (?:\w+ )?(?:price|offer)(?: of| is)?|"
    r"your) $"
)
_REFUSED_AFTER = re.compile(
    r"(?: (?:for|a|per) \w+(?: \w+)?)?\W{0,3}(?:(?:is|seems|sounds|feels|was|would be|that'?s|that is|it'?s)\b ?"
    r"(?:(?:a|way|just|still|really|little|bit|tad|far|much|kind of|kinda|pretty|quite|very|rather|so|simply|also|"
    r"def\w+) )*(?:too?\b|steep|high|low\b|out\b|outside|over|above|beyond|more than (?:i|my|we|what|it)\b|lot|"
    r"pricey|expensive|crazy|ridiculous|insane|not (?!bad)|n't (?!bad))|(?:too (?:much|high|low)|no way|won'?t|"
    r"doesn'?t|does not|isn'?t|are you (?:kidding|serious))\b)"
)
_BOUND = re.compile(r"\b(?:than|under|below) $")
_ADVERTISED = re.compile(r"\b(?:asking|listed|listing|posted|advertised|priced|ad says)(?: \w+){0,3} $")
_ASIDE = re.compile(
    r"\b(?:paid|costs?|retails?|(?:sells|(?<!to )(?<!you )sell|selling|goes|going|new) (?:for|at)|worth|valued?|saw|"
    r"seen|found|bought|spent|deposit|fees?|save|saving|throw in|owe|earn|(?:another|other) (?:offer|seller|guy)|"
    r"someone|somebody|(?:delivery|shipping|gas|repairs?) (?:is|of|for))(?: (?!(?:i|i'll|i'd|my|you|"
    r"if)\b)[\w']+){0,6} $"
)
_ASIDE_AFTER = re.compile(
    r" (?:(?:brand |when )?new|elsewhere|online|on (?:amazon|ebay)|deposit|fee|value|worth|in (?:gas|repairs|parts)|"
    r"(?:for|on) (?:the )?(?:delivery|shipping|gas|repairs?)|to (?:fix|repair|replace|ship))\b"
)
_LESS = re.compile(r" (?:off|less|lower|cheaper|discount|under|below)\b")
_LESS_BEFORE = re.compile(
    r"\b(?:knock(?: off)?|(?:take|shave) off|discount of|(?:down|drop|reduce|lower)(?: \w+){0,2} by) $"
)
_MORE, _MORE_BEFORE = re.compile(r" (?:more|extra|higher)\b"), re.compile(r"\b(?:another|extra|add|up by|additional) $")
_NO_CHANGE = re.compile(rf"{_NOT}|\b(?:was|were|is|are|it'?s|that'?s|costs?)(?: \w+)? $")
_PERCENT = re.compile(r"\b(\d\d?) ?(?:%|percent) (off|less|lower|discount|of (?:the|your|that|asking|list))")
_HALF = re.compile(r"\b(?:half (?:price|off)|(?:pay|you|do|take|about) half\b(?! ?way| an? ))")
_MIDDLE = re.compile(r"\bsplit the difference|\bmeet(?: \w+)? (?:in the middle|half ?way)")
_LEAD_IN = (
    r"(?:(?:ok|okay|yes|yeah|yep|sure|fine|alright|all right|great|then|well|and|so|i think|i guess|i suppose) )*"
)
_TRAILER = (
    r"(?: (?:then|now|today|thanks|thank you|(?:to|for|with) me|(?:(?:at|for|to|of|on) )?[$]|it|that|and .*|"
    r"(?:to |with )?(?:your|the|that|this)(?: [\w-]+)? (?:offer|price|terms|deal|counter\w*|proposal)))*\W*"
)
_COMMITS = re.compile(
    rf"{_LEAD_IN}(?:(?:(?:it'?s|it is|that'?s|we have|we've got|we got|you have|you'?ve got|"
    r"you got)(?: \w+sel\w+)? a )?deal|agreed?|(?:offer )?accept(?:ed)?|sold|done|done deal|(?:i|we)(?:'ll| will|"
    r" gladly| can)? (?:accept|agree)|you got it|let'?s do|(?:i|we)(?:'ll| will|ll)? (?:take|buy)(?: them| the \w+)?|"
    rf"[$] it is|i(?: can|'ll| will| could) (?:do|pay|take) that){_TRAILER}"
)
_APPROVES = re.compile(
    rf"{_LEAD_IN}(?:(?:that price|that|it|this|[$]) ?)?"
    r"(?:(?:sounds|seems) (?:good|great|fair|fine|reasonable|perfect|like a (?:good |fair )?(?:deal|plan|price))|"
    r"(?<!it )(?:will |would |'ll )?works?|fair enough|"
    rf"(?:'?s|is) (?:fine|fair|acceptable|reasonable|ok|okay|perfect|a (?:good|fair|great) (?:deal|price))){_TRAILER}"
)
_NODS = re.compile(
    r"(?:\W|\b(?:ok|okay|k|yes|yeah|yep|sure|fine|alright|perfect|great|please|thanks|thank you|then)\b)+"
)
_NOD = re.compile(r"\b(?:ok|okay|k|yes|yeah|yep|sure|fine|alright|perfect)\b|\N{THUMBS UP SIGN}|\N{HANDSHAKE}")
_OBJECTS = re.compile(
    rf"{_NOT}(?! wait| bad| a problem)|\bno\b(?! problem| worries)|\b(?:nope|nah|reject|decline|too (?:much|high|low)|"
    r"steep|pricey|expensive|lower|less|cheaper|discount|better|negotia\w+|flexib\w+|wiggle|come down|breaker)\b"
)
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
    """`own` and `theirs` are the two sides' standing prices, from which "$20 off" and "halfway" are counted."""
    lowered, amounts = plain(text), find_amounts(text, listing)
    asked = theirs if buyer else own
    named, moved = [], []
    for amount in amounts:
        before = _CLAUSE.split(lowered[max(amount.start - 80, 0) : amount.start])[-1]
        after = lowered[amount.end : amount.end + 80]
        if amount.value >= (theirs or 0) > 0 and buyer and _BOUND.search(before):  # "anything under 400?"
            continue
        if _LESS.match(after) or _LESS_BEFORE.search(before):
            moved += [asked - amount.value] if asked and not _NO_CHANGE.search(before) else []
        elif _MORE.match(after) or _MORE_BEFORE.search(before):
            moved += [own + amount.value] if buyer and own and not _NO_CHANGE.search(before) else []
        elif _stands_behind(amount, before, after, buyer) and amount.value <= 3 * listing.list_price:
            named.append(amount)
    # Repeating the other side's price beside one's own, or in a question, is no bid.
    named = [each for each in named if each.value != theirs] or named
    likely = [each for each in named if each.value >= _SMALL * listing.list_price]
    likely = likely or [each for each in named if each.cued or len(text) < _SHORT]
    stated = max(reversed(likely), key=lambda each: each.cued, default=None)
    masked = mask_amounts(text, amounts, stated)
    closing = plain(masked).rpartition(" but ")[2]
    objects = bool(_OBJECTS.search(closing))
    plainly = not objects and not _CONDITION.search(closing)
    echoes = stated is not None and stated.value == theirs
    agrees = plainly and (_agrees(closing) or (echoes and "?" not in closing))
    if stated and echoes and not stated.cued and (buyer or not agrees):
        stated, masked = None, mask_amounts(text, amounts, None)
    price = stated.value if stated else moved[-1] if moved else _implied(lowered, own, theirs, asked)
    price = round(price, 2) if price is not None and price >= 0 else None
    leaves = price is None and not agrees and bool(_LEAVES.search(closing)) and not _CONDITION.search(lowered)
    agrees = agrees and price in (None, theirs)
    objects = objects or (not agrees and bool(_ASKS_PRICE.search(lowered)))
    return Reading(masked, price, agrees, objects, leaves and "?" not in closing, bool(_FIRM.search(lowered)))


def _stands_behind(amount: Amount, before: str, after: str, buyer: bool) -> bool:
    if _LIMIT.search(before):  # "I can't go above 90"
        return True
    refused = _REFUSED.search(before) or _REFUSED_AFTER.match(after) or (buyer and _ADVERTISED.search(before))
    aside = _ASIDE_AFTER.match(after) or (_ASIDE.search(before) and (buyer or not amount.cued))
    return not refused and not aside


def _implied(lowered: str, own: float | None, theirs: float | None, asked: float | None) -> float | None:
    if re.search(_NOT, lowered) or not asked:
        return None
    if found := _PERCENT.search(lowered):
        return asked * (int(found[1]) if found[2].startswith("of ") else 100 - int(found[1])) / 100
    if _MIDDLE.search(lowered):
        return (own + theirs) / 2 if own and theirs else None
    return asked / 2 if _HALF.search(lowered) else None


def _agrees(closing: str) -> bool:
    if _NODS.fullmatch(closing.replace("$", "")) and _NOD.search(closing) and "?" not in closing:
        return True
    clauses = [clause.strip() for clause, mark in re.findall(r"([^.!?;,:]+)([.!?;,:]?)", closing) if mark != "?"]
    # "Sounds good" before a question is only politeness.
    return any(_COMMITS.fullmatch(each) or ("?" not in closing and _APPROVES.fullmatch(each)) for each in clauses)
