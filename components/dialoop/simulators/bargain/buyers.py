"""Written buyers. Each has a private limit, raises its bid toward the seller's price, and runs out of patience."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple, Protocol

from dialoop.tasks.bargain.listing import Listing, write_price
from dialoop.tasks.bargain.tracker import Event, Talks

LIMITS, OPENINGS = (0.65, 1.05), (0.6, 0.85)  # shares of the list price, and of the limit
_LOW_OFFERS = 0.3  # of buyers make their first bid a binding offer
_NEAR = 0.02  # of the list price: too little to go on haggling over
_PHRASES = {
    "talk": (
        "Hi, is this still available?", "Hello! I saw your ad.", "Hi there. What condition is it in?",
        "Hey, can you tell me more about it?",
    ),
    "propose": (
        "Would you take $?", "How about $?", "I can do $.", "# is too much for me, but I could pay $.",
        "I'll give you $ and can come by at 5.", "My budget is $.", "could you do $", "I can't afford #. What about $?",
        "I had one like it for 3 years. I'd pay $.",
    ),
    "offer": ("Here is my offer: $.", "I'm sending an offer of $.", "$, cash."),
    "agree": ("Okay, deal.", "That works for me.", "Fine, I'll take it.", "Sounds good!"),
    "accept": ("I accept.", "Deal, thanks!", "Yes, agreed."),
    "quit": (
        "I'll pass, thanks anyway.", "Then I'll keep looking. Bye.", "Fair enough, I'll pass.", "ok thanks, bye",
        "That's fine, I'll keep looking.", "That's okay, I found another one.",
    ),
}  # fmt: skip


class Utterance(NamedTuple):
    text: str
    event: Event  # what was meant. The seller gets its act only for a binding offer, and for some acceptances.


class Buyer(Protocol):
    def __call__(self, talks: Talks) -> Utterance:
        """`talks` is the referee's record of what has happened."""


@dataclass(frozen=True)
class Temperament:
    share: float  # of the gap that each bid gives up
    patience: tuple[int, int]  # the fewest and the most bids that it makes
    walks: bool = False  # from a seller who does not move twice in a row

    def __call__(self, listing: Listing, random: Random) -> "WrittenBuyer":
        return WrittenBuyer(self, listing, random)


WRITTEN = {
    "rule-based": Temperament(0.5, (4, 8)),
    "stingy": Temperament(0.25, (4, 8)),
    "impatient": Temperament(0.5, (2, 3)),
    "walks away": Temperament(0.35, (4, 8), walks=True),
}


class WrittenBuyer:
    def __init__(self, temperament: Temperament, listing: Listing, random: Random) -> None:
        self._temperament, self._listing, self._random = temperament, listing, random
        self._limit = listing.list_price * random.uniform(*LIMITS)
        self._opening = self._limit * random.uniform(*OPENINGS)
        self._bids_left, self._offers = random.randint(*temperament.patience), random.random() < _LOW_OFFERS
        self._greets = random.random() < 0.5

    def __call__(self, talks: Talks) -> Utterance:
        event = self._decide(talks)
        return Utterance(phrase(self._random.choice(_PHRASES[event.intent]), event.price, talks, self._random), event)

    def _decide(self, talks: Talks) -> Event:
        if talks.bid is None:
            if self._greets and not talks.replies:
                return Event("talk")
            self._bids_left -= 1
            return Event("offer" if self._offers else "propose", min(spoken_price(self._opening), talks.ask))
        bid = max(
            spoken_price(min(talks.bid + self._temperament.share * (talks.ask - talks.bid), self._limit)), talks.bid
        )
        near = talks.ask - bid <= _NEAR * self._listing.list_price
        if self._temperament.walks and talks.our_holds >= 2 and talks.ask > talks.bid:
            return Event("quit")
        if talks.ask <= max(self._limit, talks.bid) and (near or not self._bids_left):
            if talks.binding == "seller":
                return Event("accept")
            return Event("offer", talks.ask) if self._random.random() < 0.5 else Event("agree")
        if not self._bids_left:
            return Event("quit")
        self._bids_left -= 1
        return Event("propose", bid)


def spoken_price(price: float) -> float:
    """Rounded down, to whole amounts or for small ones to quarters."""
    step = 0.25 if price < 20 else 1 if price < 500 else 10
    return price // step * step


def phrase(template: str, price: float | None, talks: Talks, random: Random) -> str:
    """Fill in the buyer's price for '$' and the seller's for '#', typed in one of several ways."""

    def typed(amount: float) -> str:
        bare = write_price(amount)
        grouped = f"{amount:,.2f}".removesuffix(".00")
        short = [f"{amount / 1000:g}k"] if amount >= 1000 and amount % 100 == 0 else []
        return random.choice([f"${bare}", f"${grouped}", bare, f"{bare} bucks", f"{grouped} dollars", *short])

    return "".join(
        typed(price or talks.ask) if char == "$" else typed(talks.ask) if char == "#" else char for char in template
    )
