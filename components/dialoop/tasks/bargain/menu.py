"""The menu, a matrix of wordings by moves plus accept and reject, and the rules that say which of it is legal.

Every price that the bot names is made here, from numbers alone, so nothing that a buyer writes can change the rules.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.tracker import Event, Talks

MOVES = ("talk", "hold", "trim", "lower", "split", "meet", "accept", "reject")
TALK, HOLD, TRIM, LOWER, SPLIT, MEET, ACCEPT, REJECT = range(len(MOVES))
SHARES = {
    HOLD: 0.0,
    TRIM: 0.12,
    LOWER: 0.28,
    SPLIT: 0.5,
    MEET: 1.0,
}  # of the way from our price to the lowest legal one
_LAST_STEP = 0.1  # of the list price: the most that is given up at once for a bid that still cannot be taken
_SILENT = 4  # replies after which a buyer who has named no price gets offers, which need only a yes
WORDINGS = 5
ACTIONS = (*(f"{move}/{n}" for move in MOVES[:ACCEPT] for n in range(1, WORDINGS + 1)), *MOVES[ACCEPT:])
MOVE_OF = tuple(MOVES.index(action.partition("/")[0]) for action in ACTIONS)
DEAL, NO_DEAL = (
    "deal",
    "no-deal",
)  # what a reply is called once the buyer has settled it, and there is nothing to choose
Kind = Literal["talk", "hold", "concede", "agree"]  # what a wording must say
KINDS: tuple[Kind, ...] = ("talk", "hold", "concede", "agree")


class Option(NamedTuple):
    """One move, as it would be made now."""

    event: Event
    kind: Kind
    legal: bool
    closes: bool  # it takes the buyer's own price, so what it earns is known


def lowest(talks: Talks, listing: Listing) -> float:
    """The least that we may ask. Logged sellers had no floor, so `ask` can be below it in a replay."""
    return min(max(listing.floor_price, talks.best, 0.01), talks.ask)


def options(talks: Talks, listing: Listing) -> list[Option]:
    """One for each of MOVES; at least one is legal."""
    legal, low = _legal(talks, listing), lowest(talks, listing)
    found = [Option(Event("talk"), "talk", TALK in legal, False)]
    for move, share in SHARES.items():
        price = _rounded(talks.ask - share * (talks.ask - low), low, talks.ask, move)
        closes = talks.bid is not None and price <= talks.bid
        binding = closes or talks.agreed or (talks.bid is None and talks.replies >= _SILENT)
        kind: Kind = "agree" if closes or talks.agreed else "concede" if price < talks.ask else "hold"
        # Where the gap is a few coins, several moves round to one price, which is then the extreme one's.
        repeats = move not in (HOLD, MEET) and price in (talks.ask, low)
        event = Event("offer" if binding else "propose", price)
        found.append(Option(event, kind, move in legal and not repeats, closes))
    found.append(Option(Event("accept", talks.bid), "agree", ACCEPT in legal, True))
    return [*found, Option(Event("reject"), "talk", REJECT in legal, False)]


def kinds_wanted(found: Sequence[Option]) -> list[Kind]:
    """What each of a turn's generated replies should say: the kinds of the legal moves, in turn."""
    kinds = sorted({option.kind for option in found[:REJECT] if option.legal}, key=("concede", *KINDS).index)
    return [kinds[number % len(kinds)] for number in range(WORDINGS)]


def nearest_move(talks: Talks, listing: Listing, event: Event) -> int:
    """The move that a logged reply comes closest to."""
    if event.intent in ("reject", "quit"):
        return REJECT
    if event.intent in ("accept", "agree") or (event.price is not None and talks.bid and event.price <= talks.bid):
        return ACCEPT if talks.binding == "buyer" else MEET
    if event.price is None:
        return HOLD if talks.agreed else TALK
    if event.price >= talks.ask:
        return HOLD
    share = (talks.ask - event.price) / max(talks.ask - lowest(talks, listing), 0.01)
    return min((TRIM, LOWER, SPLIT), key=lambda move: abs(SHARES[move] - share))


def _legal(talks: Talks, listing: Listing) -> set[int]:
    if talks.deal is not None or talks.left:
        return {TALK}
    bid, offered, low = talks.bid or 0, talks.binding == "buyer", lowest(talks, listing)
    if offered and bid >= talks.ask:
        return {ACCEPT}
    if talks.best > talks.ask and not talks.overbid:  # no price is both within our last and up to theirs
        return {TALK}
    if talks.agreed:
        return {HOLD}
    if talks.just_bid and bid >= talks.ask:
        return {MEET}
    legal, question = {HOLD}, "?" in talks.heard
    if not talks.just_bid and not talks.objects:  # a bid or an objection is answered with a price
        if question and talks.bid is None:
            return {TALK}
        legal |= {TALK} if question or talks.bid is None else set()
    if low < talks.ask and talks.bid is not None:
        plunges = bid < low and talks.ask - low > _LAST_STEP * listing.list_price
        legal |= {TRIM, LOWER, SPLIT} if plunges else {TRIM, LOWER, SPLIT, MEET}
    elif low < talks.ask == listing.list_price and talks.objects:  # a buyer who names no price gets one concession
        legal |= {TRIM, LOWER}
    if offered:
        legal.add(REJECT)
        if bid >= min(listing.floor_price, talks.ask) and bid > 0:
            legal = legal - ({MEET} if bid >= low else set()) | {ACCEPT}
    return legal


def _rounded(price: float, low: float, high: float, move: int) -> float:
    """As a person would say it: to two or three digits, and in cents only where whole amounts leave no choice."""
    if move in (HOLD, MEET):
        return high if move == HOLD else low
    size = 10.0 ** math.floor(math.log10(max(high, 1)))
    for step in (size / 20, size / 100, 1):
        if (
            step >= 1
            and low < (rounded := round(price / step) * step) < high
            and abs(rounded - price) < (high - low) / 12
        ):
            return rounded
    step = 1 if high >= 20 else 0.25
    return min(max(round(price / step) * step, low), high)
