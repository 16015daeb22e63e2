"""Which price a speaker stands behind, among the sums that a message mentions."""

import math
import re

from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.prices import Amount
from dialoop.text.numerals import find_numerals

_SMALL, _SHORT = 0.2, 60  # in a long message, a sum below this share of the list price is a bid only if it says so
NEGATION = r"(?:\b(?:not|never|no way|cannot|cant|wont|dont|couldnt|wouldnt)\b|n't\b)"
_CLAUSE = re.compile(r"[.!?;,](?!\d)| - |\b(?:but|so|however|though|although)\b|\b(?=(?:how|what) about)")
# "I can't go above 90" stands behind 90; "I can't do 90" and "90 is too much" do not.
_LIMIT = re.compile(
    rf"(?:{NEGATION}|\bno\b).*\b(?:than|then|over|above|beyond|past|exceed|below|under)(?: about| the| my)? $"
)
_REFUSED = re.compile(
    rf"(?<!why ){NEGATION}(?: (?!(?:i|we|u|if|and|mind|you|high|low)\b)[\w']+){{0,6}} $|\b(?:instead of|rather than|"
    r"from(?: my)?|you(?:'re| are)? (?:said|want|wanted|have it \w+|quoted|ask|offered)|your (?:\w+ )?(?:price|"
    r"offer)(?: of| is)?|your) $"
)
_REFUSED_AFTER = re.compile(
    r"(?: (?:for|a|per) \w+(?: \w+)?)?\W{0,3}(?:(?:is|seems|sounds|feels|was|would be|that'?s|that is|it'?s)\b ?"
    r"(?:(?:a|way|just|still|really|little|bit|tad|far|much|kind of|kinda|pretty|quite|very|rather|so|simply|also|"
    r"def\w+) )*(?:too?\b|steep|high|low\b|out\b|outside|over|above|beyond|more than (?:i|my|we|what|it)\b|lot|"
    r"pricey|expensive|crazy|ridiculous|insane|not (?!bad|un|too)|n't (?!bad|un|too))|(?:too (?:much|high|low)|"
    r"no way|won'?t|doesn'?t|does not|isn'?t|are you (?:kidding|serious))\b)"
)
_BOUND = re.compile(r"\b(?:than|under|below) $")
_ADVERTISED = re.compile(r"\b(?:asking|listed|listing|posted|advertised|priced|ad says)(?: \w+){0,3} $")
# Sums that are not this item's price: "I paid 90 for my last one", "20 for gas".
_ASIDE = re.compile(
    r"\b(?:paid|costs?|retails?|(?:sells|(?<!to )(?<!you )sell|(?<!be )selling|goes|going|new) (?:for|at)|valued?|saw|"
    r"seen|found|bought|spent|deposit|fees?|save|saving|throw in|owe|earn|(?:another|other) (?:offer|seller|guy)|"
    r"someone|somebody|(?:delivery|shipping|gas|repairs?) (?:is|of|for))(?: (?!(?:and|i|i'll|i'd|my|you|"
    r"if)\b)[\w']+){0,6} $"
)
_NEVER_OURS = re.compile(
    r"\b(?:(?:these|they|those|ones|others)(?: \w+)? (?:go|sell|retail) for|i(?: only)? (?:make|earn)|"
    r"my (?:rent|mortgage|salary|income|paycheck|bills?) (?:is|are)|"
    r"(?:buy|get) (?:a (?:brand )?new|another|the same|one|a better)(?: \w+){0,2} for)(?: about| only| like)? $"
)
_ASIDE_AFTER = re.compile(
    r" (?:(?:in|at) (?:the |a )?(?:stores?|shops?)|(?:in |for )?rent|for a (?:brand )?new)\b|"
    r" (?:(?:brand |when )?new|elsewhere|online|on (?:amazon|ebay)|deposit|fee|value|worth|in (?:gas|repairs|parts)|"
    r"(?:for|on) (?:the )?(?:delivery|shipping|gas|repairs?)|to (?:fix|repair|replace|ship))\b"
)
# Nobody bids more than is asked in passing, so such a sum must be offered in so many words.
_OFFERS = re.compile(
    r"(?:\b(?:i|we)(?:'?ll|'d| will| can| could| would|(?:'m| am|'d be| would be) (?:willing|happy|ready) to)"
    r"(?: \w+ly| even| just)? (?:pay|give|offer|bid|do|go(?: up)?(?: to)?|add|(?:take|buy) it for)(?: you)?|"
    r"\b(?:i|we)(?:'m| am)? (?:offer|bid)(?:d?ing)?(?: you)?|\bmy (?:\w+ )?(?:offer|bid)(?: is|:)|"
    r"\bi'd (?:like|love) to (?:offer|pay)|\b(?:give|giving|offer) you|"
    r"\byou (?:take|accept)|\bhow about)(?: about| another)? $"
)
_SUM = r"[$]?\d[\d,.]{0,12}(?:k| dollars| bucks)?"
_INSTALMENTS = re.compile(
    rf"{_SUM} (?:now|today|up ?front|down),? (?:and |plus |then )?(?:another |the other )?{_SUM} "
    r"(?:later|tomorrow|next|on|when|after)\b"
)
# Prices counted from a standing one: "20 off", "another 20", "10% less", "half price", "meet in the middle".
_LESS = re.compile(r" (?:off(?! the bat)|less|lower|cheaper|discount|under|below)\b")
_LESS_BEFORE = re.compile(
    r"\b(?:knock(?: off)?|(?:take|shave) off|discount of|(?:down|drop|reduce|lower)(?: \w+){0,2} by) $"
)
_MORE, _MORE_BEFORE = re.compile(r" (?:more|extra|higher)\b"), re.compile(r"\b(?:another|extra|add|up by|additional) $")
_NO_CHANGE = re.compile(rf"{NEGATION}|\b(?:was|were|is|are|it'?s|that'?s|costs?)(?: \w+)? $")
_PERCENT = re.compile(r"\b(\d\d?) ?(?:%|percent) (off|less|lower|discount|of (?:the|your|that|asking|list))")
_HALF = re.compile(r"\b(?:half (?:price|off)|(?:pay|you|do|take|about) half\b(?! ?way| an? ))")
_MIDDLE = re.compile(r"\bsplit the difference|\bmeet(?: \w+)? (?:in the middle|half ?way)")


def find_bid(
    lowered: str, amounts: list[Amount], listing: Listing, own: float | None, theirs: float | None, buyer: bool
) -> tuple[Amount | None, float | None]:
    """Where the price is written, if it is, and the price. `own` and `theirs` are the two sides' standing prices."""
    asked = theirs if buyer else own
    named, moved = [], []
    if parts := _INSTALMENTS.search(lowered):  # they count as their total
        total = sum(each.value for each in find_numerals(parts[0]))
        moved += [total] if total <= (asked or 0) else []
        amounts = [each for each in amounts if not parts.start() <= each.start < parts.end()]
    for amount in amounts:
        before = _CLAUSE.split(lowered[max(amount.start - 80, 0) : amount.start])[-1]
        after = lowered[amount.end : amount.end + 80]
        if amount.value >= (theirs or 0) > 0 and buyer and _BOUND.search(before):  # "anything under 400?"
            continue
        ceiling = theirs if buyer and theirs and not _OFFERS.search(before) else math.inf
        if _LESS.match(after) or _LESS_BEFORE.search(before):
            moved += [asked - amount.value] if asked and not _NO_CHANGE.search(before) else []
        elif _MORE.match(after) or _MORE_BEFORE.search(before):
            if buyer and own and own + amount.value <= ceiling and not _NO_CHANGE.search(before):
                moved.append(own + amount.value)
        elif amount.value <= min(ceiling, 3 * listing.list_price) and _stands_behind(
            amount, before, after, theirs, buyer
        ):
            named.append(amount)
    # Repeating the other side's price beside one's own, or in a question, is no bid.
    named = [each for each in named if each.value != theirs] or named
    likely = [each for each in named if each.value >= _SMALL * listing.list_price]
    likely = likely or [each for each in named if each.cued or len(lowered) < _SHORT]
    stated = max(reversed(likely), key=lambda each: each.cued, default=None)
    price = stated.value if stated else moved[-1] if moved else _implied(lowered, own, theirs, asked)
    return stated, round(price, 2) if price is not None and price >= 0 else None


def _stands_behind(amount: Amount, before: str, after: str, theirs: float | None, buyer: bool) -> bool:
    if _LIMIT.search(before):
        return True
    advertised = buyer and amount.value >= (theirs or 0) and _ADVERTISED.search(before)
    doubted = _REFUSED_AFTER.match(after) and not (buyer and after.startswith(" too low"))  # "Is 90 too low?"
    refused = advertised or doubted or _REFUSED.search(before)
    aside = _ASIDE_AFTER.match(after) or _NEVER_OURS.search(before) or (_ASIDE.search(before) and not amount.cued)
    return not refused and not aside


def _implied(lowered: str, own: float | None, theirs: float | None, asked: float | None) -> float | None:
    if re.search(NEGATION, lowered) or not asked:
        return None
    if found := _PERCENT.search(lowered):
        return asked * (int(found[1]) if found[2].startswith("of ") else 100 - int(found[1])) / 100
    if _MIDDLE.search(lowered):
        return (own + theirs) / 2 if own and theirs else None
    return asked / 2 if _HALF.search(lowered) else None
