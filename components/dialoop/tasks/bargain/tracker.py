"""The state of a negotiation: a fold over what both sides say. Serving, simulation and log replay all call it."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from dialoop.core.dialogue import Act
from dialoop.tasks.bargain.hearing import read
from dialoop.tasks.bargain.listing import Listing, read_price, write_price

Intent = Literal["talk", "agree", "propose", "offer", "accept", "reject", "quit"]
_PRICED: dict[str, Intent] = {"propose": "propose", "offer": "offer"}
_BARE: dict[str, Intent] = {"accept": "accept", "reject": "reject", "quit": "quit"}
_BUYS = re.compile(r"\b(?:deal|sold|accept|(?:take|buy) (?:it|them))\b", re.I)
_HEARD = 400  # characters
FEATURES = (
    "ask", "bid", "gap", "has bid", "just bid", "agreed", "firm", "objects", "question", "their step", "their stalls",
    "our step", "our holds", "rounds", "replies", "quoted", "list price",
)  # fmt: skip


class Event(NamedTuple):
    """One message of either side. `agree` has no act: it is plain talk that says yes to the other side's price."""

    intent: Intent
    price: float | None = None
    masked: str = ""
    objects: bool = False
    firm: bool = False

    @property
    def acts(self) -> list[Act]:
        if self.intent in _PRICED and self.price is not None:
            return [(self.intent, "deal", "price", write_price(self.price))]
        return [(self.intent, "deal", "", "")] if self.intent in _BARE else []


class Talks(msgspec.Struct, frozen=True, array_like=True):
    ask: float  # our last price, and at first the list price
    bid: float | None = None  # the buyer's last price
    best: float = 0  # and the highest
    binding: Literal["", "buyer", "seller"] = ""  # whose offer stands
    deal: float | None = None
    left: bool = False  # the buyer's last message ended the talks
    quoted: bool = False  # our last reply named a price
    overbid: bool = False  # our last reply was to a bid above our price
    replies: int = 0
    rounds: int = 0  # our replies since the first bid
    our_step: float = 0
    our_holds: int = 0  # replies in a row, since the first bid, that did not lower our price
    their_step: float = 0
    their_stalls: int = 0  # bids and objections in a row that did not raise the bid
    just_bid: bool = False  # this and the rest are about what the buyer has said since our last reply
    agreed: bool = False
    objects: bool = False
    firm: bool = False
    heard: str = ""


def understand(text: str, acts: Sequence[Sequence[str]], listing: Listing, talks: Talks, *, buyer: bool) -> Event:
    """An act counts before the words. Words alone never make a binding offer, and can accept only one that stands."""
    own, theirs = (talks.bid, talks.ask) if buyer else (talks.ask, talks.bid)
    reading = read(text, listing, own=own, theirs=theirs, buyer=buyer)
    event = Event("talk", None, reading.masked, reading.objects, reading.firm)
    for intent, _, _, value in reversed(acts):
        if (name := intent.strip().lower()) in _PRICED:
            price = read_price(value, f"The price of the {name} act", plausible=3 * listing.list_price)
            return event._replace(intent=_PRICED[name], price=math.floor(round(price * 100, 6)) / 100)
        if name in _BARE:
            return event._replace(intent=_BARE[name])
    offered = talks.binding == ("seller" if buyer else "buyer")
    if buyer and offered and reading.accepts:
        return event._replace(intent="accept")
    if reading.price is not None:
        return event._replace(intent="propose", price=reading.price)
    # "Sounds good" is about the price only just after one was named.
    if reading.agrees and ((talks.quoted or talks.overbid or _BUYS.search(text)) if buyer else talks.just_bid):
        return event._replace(intent="agree")
    return event._replace(intent="quit") if reading.leaves and buyer else event


def hear(talks: Talks, event: Event) -> Talks:
    if talks.deal is not None:
        return talks
    if event.intent == "accept" and talks.binding == "seller":
        return replace(talks, deal=talks.ask, binding="")
    objects = event.objects or event.intent == "reject" or (event.firm and event.intent == "talk")
    talks = replace(
        talks,
        binding="buyer" if event.intent == "offer" or (talks.binding == "buyer" and event.price is None) else "",
        left=event.intent == "quit",
        agreed=event.intent in ("agree", "accept") or (talks.agreed and event.price is None and not objects),
        objects=objects,
        firm=event.firm or talks.firm,
        heard=event.masked[-_HEARD:] or talks.heard,
    )
    if event.price is None:
        stalled = objects and talks.bid is not None and not talks.just_bid
        return replace(talks, their_step=0, their_stalls=talks.their_stalls + 1) if stalled else talks
    if talks.just_bid and event.price == talks.bid:  # a bid in words, then the same as an offer
        return talks
    step = 0 if talks.bid is None else max(event.price - talks.bid, 0)
    stalls = 0 if step or talks.bid is None else talks.their_stalls + 1
    best = max(talks.best, event.price)
    return replace(talks, bid=event.price, best=best, just_bid=True, their_step=step, their_stalls=stalls)


def say(talks: Talks, event: Event) -> Talks:
    if talks.deal is not None:
        return talks
    price = talks.bid if event.intent in ("agree", "accept") else event.price
    ask = talks.ask if price is None else min(price, talks.ask)
    haggling = talks.bid is not None and (talks.just_bid or talks.objects or price is not None)
    return replace(
        talks,
        ask=ask,
        deal=talks.bid if event.intent == "accept" and talks.binding == "buyer" else None,
        binding="seller" if event.intent == "offer" else "",
        quoted=price is not None,
        overbid=talks.best > talks.ask,
        replies=talks.replies + 1,
        rounds=talks.rounds + haggling,
        our_step=talks.ask - ask if haggling or price is not None else talks.our_step,
        our_holds=0 if ask < talks.ask else talks.our_holds + haggling,
        just_bid=False,
        agreed=False,
        objects=False,
        firm=False,
        heard="",
    )


def features(talks: Talks, listing: Listing) -> list[float]:
    """In the order of FEATURES, each about 0 to 1. The floor is not among them, so no choice gives it away."""
    listed, has_bid = listing.list_price, talks.bid is not None
    ask = talks.ask / listed
    bid = min((talks.bid or 0) / listed, ask)
    flags = (has_bid, talks.just_bid, talks.agreed, talks.firm, talks.objects, "?" in talks.heard)
    return [
        ask,
        bid,
        2 * (ask - bid) * has_bid,
        *map(float, flags),
        min(5 * talks.their_step / listed, 1.5),
        min(talks.their_stalls, 2) / 2,
        min(5 * talks.our_step / listed, 1.5),
        min(talks.our_holds, 3) / 3,
        min(talks.rounds, 5) / 5,
        min(talks.replies, 8) / 8,
        float(talks.quoted),
        min(max(math.log10(listed), 1), 4) / 4,
    ]
