"""Which numbers of a message are money. Years, sizes, mileages, times and model numbers are not."""

import re
from typing import NamedTuple

from dialoop.tasks.bargain.listing import Listing
from dialoop.text.numerals import Numeral, find_numerals

PRICE, OTHER_AMOUNT = "$", "#"  # what stands for the speaker's own price, and for any other sum, in a masked text
_WINDOW = 48  # characters on each side that say what a number is

_SIGN = re.compile(r"(?:(?:\bus ?)?[$€£]{1,3}|\busd) ?$")
_CURRENCY = re.compile(r" ?(?:[$€£](?!\d)|(?:us )?(?:doll[ae]rs?|dolars?|dlls|bucks?|bux|usd|quid|euros?)\b)")
_UNIT = re.compile(
    r"\+?[ -]?(?:[%\"°]|''|'(?!s)|x ?\d|by \d|o'?clock|[ap]\.m|(?:(?:more|extra|other|new|full|whole|original|city|"
    r"highway|actual|total|business) )?(?:percent|pct|mi|miles?|mile?age|mpg|mph|kms?|kilo\w+|years?|yrs?|months?|"
    r"mos|weeks?|wks?|days?|nights?|hours?|hrs?|minutes?|mins?|seconds?|[ap]m|inch(?:es)?|ft|feet|foot|cm|mm|meters?|"
    r"yards?|sq\w*|square|sf|acres?|lbs?|pounds?|kgs?|grams?|oz|gallons?|lit(?:er|re)s?|[gmt]b|gigs?|gigabytes?|mp|"
    r"megapixels?|[gm]?hz|mah|watts?|volts?|hp|cc|cyl\w*|speeds?|gears?|doors?|seats?|seaters?|wheels?|tires?|bed\w*|"
    r"br|bd\w*|ba|bath\w*|rooms?|floors?|stor(?:y|ies)|blocks?|owners?|people|persons?|kids?|children|dogs?|cats?|"
    r"pets?|pieces?|pcs|chairs?|drawers?|shelves|cases?|items?|units?|times|questions?|things?|offers|buyers|others|"
    r"stars?|photos?|pictures?|model|series|edition|of (?:them|these|those|us|the|my|your)|on (?:it|the (?:clock|"
    r"odometer|engine))|in the (?:morning|afternoon|evening)|long|wide|tall|deep|old)\b)"
)
_JOINED = re.compile(r"(?: ?[-\u2013] ?| to | or )\$?")
_FRAGMENT = re.compile(r"(?:[a-z#]|\d[:/'x]|\d ?x |\d by |[a-z]-)$")
_RUNS_ON = re.compile(r"(?!(?:obo|cash|ish)\b)[a-z]|[:/]\d")
_NOT_MONEY = re.compile(
    r"\b(?:iphone|ipad|galaxy|note|pixel|model|size|version|series|number|room|serial|zip|apt|unit|route|highway|"
    r"exit|age|aged|year|mile?age|odometer|miles|score|it has|it's got|has (?:only|over|about|around)|(?:i'm|"
    r"i am)(?! at)|january|february|march|april|june|july|august|september|october|november|december)(?: is| of| at|"
    r" reads| says)?(?: only| about| over)? $"
)
_CLOCK = re.compile(
    r"\b(?:up|there|come|by|meet|over|after|before|until|tomorrow|today|tonight|\w+day)(?: at| around)? $"
)
_CUE = re.compile(
    r"(?:\b(?:do|take|taking|accept|pay|paying|offer|offering|bid|spend|afford|swing|manage|consider|try|say|go|give|"
    r"asking|add|another|knock|(?:give|offer|pay) (?:you|u|ya)|(?:how|what) ?a?bout|(?:make|call) it|(?:up|down|go|"
    r"it|price|come|drop) to|(?:it|go|yours|settle|sell|looking|hoping) for|(?:deal|middle|halfway|meet(?: me| you)?|"
    r"stay|stuck|i'm|i am|firm) at|(?:high|low) as|(?:price|it|down|up) by|worth|(?:more|higher|less|lower) than|"
    r"(?:offer|budget|price|limit|max|best|do|go|pay)(?: is| would be|:)|(?:budget|offer|price) of|"
    r"thinking)(?: (?:about|around|maybe|like|just|only|say|of|the))*) ?$"
)
_CUE_AFTER = re.compile(
    r" ?(?:cash|obo|even|firm|tops|max|flat|off|it is|works|final|for (?:it|the|this|that|both)|and (?:it'?s|we|you|i)|"
    r"is (?:my|all|as|the (?:most|best|highest|lowest)|fine|fair|ok|okay|good|too))\b"
)
_FILLER = re.compile(
    r"(?:\W|\b(?:ok|okay|no|nope|fine|well|maybe|so|then|please|hmm|alright|deal|yes|sure|come on)\b)*"
)


class Amount(NamedTuple):
    start: int
    end: int
    value: float
    cued: bool  # the words around it are those of naming a price


def find_amounts(text: str, listing: Listing) -> list[Amount]:
    lowered, found = plain(text), list[Amount]()
    numerals = _numerals(lowered, listing)
    for numeral, following in zip(numerals, [*numerals[1:], None], strict=False):
        start, end = numeral.start, numeral.end
        before, after = lowered[max(start - _WINDOW, 0) : start], lowered[end : end + _WINDOW]
        sign, currency = _SIGN.search(before), _CURRENCY.match(after)
        if sign:
            start, before = start - len(sign[0]), before[: sign.start()]
        if currency:
            end, after = end + currency.end(), after[currency.end() :]
        alone = len(lowered) <= _WINDOW and bool(_FILLER.fullmatch(before + " " + after))
        ranged = bool(found and found[-1].value < numeral.value and _JOINED.fullmatch(lowered, found[-1].end, start))
        cued = alone or (ranged and found[-1].cued) or bool(_CUE.search(before) or _CUE_AFTER.match(after))
        if following and _JOINED.fullmatch(lowered, end, following.start):  # "25-30 miles" has one unit for both
            after = lowered[following.end : following.end + _WINDOW]
        if sign or currency or _is_money(numeral, before, after, cued, listing):
            found.append(Amount(start, end, numeral.value, cued))
    return found


def mask_amounts(text: str, amounts: list[Amount], own: Amount | None) -> str:
    pieces, done = [], 0
    for amount in amounts:
        pieces += [_unmarked(text[done : amount.start]), PRICE if amount == own else OTHER_AMOUNT]
        done = max(done, amount.end)
    return "".join(pieces) + _unmarked(text[done:])


def plain(text: str) -> str:
    """In lower case and of the same length, so that a place in one is the same place in the other."""
    return text.replace("\u0130", "i").lower().replace("\u2019", "'").replace("\uff04", "$")


def _numerals(lowered: str, listing: Listing) -> list[Numeral]:
    """The list price shows whether a comma and a space set off thousands, as in "1, 200", or part two numbers."""
    letters = list(lowered)
    for start, end, value, _ in find_numerals(lowered):
        if value > 3 * listing.list_price:
            letters[start:end] = lowered[start:end].replace(", ", "; ")
    return list(find_numerals("".join(letters)))


def _unmarked(text: str) -> str:
    return text.replace(PRICE, "").replace(OTHER_AMOUNT, "")


def _is_money(numeral: Numeral, before: str, after: str, cued: bool, listing: Listing) -> bool:
    """A number with no currency is judged by its neighbours and by its size beside the list price."""
    value, share = numeral.value, numeral.value / listing.list_price
    if _UNIT.match(after) or _RUNS_ON.match(after) or _FRAGMENT.search(before) or _NOT_MONEY.search(before):
        return False
    if value <= 12 and _CLOCK.search(before):
        return False
    if numeral.spelled and value == 1:  # "I'll take one"
        return False
    if cued:
        return 0.02 <= share <= 3
    like_year = 1950 <= value <= 2035 and (value % 25 or re.search(r"\b(?:an?|the|in|from|since|your|my) $", before))
    titled = any(each.value == value for each in find_numerals(listing.title)) and value != listing.list_price
    return 0.3 <= share <= 1.5 and not (like_year or titled or value < (20 if numeral.spelled else 6))
