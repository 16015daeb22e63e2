"""A negotiation as the language model reads it. Prices are masked; a line has its side's in percent of the list's.

bike: Blue road bike. Ridden twice.
Buyer 70: Would you take $?
Seller 100 trim: # is too low. I could do $.
"""

from collections.abc import Sequence

from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import HOLD, LOWER, MEET, MOVES, TALK, Kind
from dialoop.tasks.bargain.tracker import Event, Talks

REMEMBERED = 6  # lines in a prompt
TAGS = tuple(f" {move}" for move in MOVES)
_MOVE_FOR: dict[Kind, int] = {"talk": TALK, "hold": HOLD, "concede": LOWER, "agree": MEET}
OPENINGS = {kind: f"{TAGS[move]}:" for kind, move in _MOVE_FOR.items()}
_LISTING_CHARACTERS, _LINE_CHARACTERS = 150, 200


def heading(listing: Listing) -> str:
    return _cut(f"{listing.category}: {listing.title}. {listing.description}", _LISTING_CHARACTERS) + "\n"


def buyer_line(event: Event, listing: Listing) -> str:
    act = f" {event.intent}" if event.intent in ("offer", "accept", "reject", "quit") else ""
    return f"Buyer{'' if event.price is None else _level(event.price, listing)}{act}:{_words(event)}\n"


def seller_line(event: Event, move: int, before: Talks, listing: Listing) -> str:
    return f"Seller{_level(before.ask, listing)}{TAGS[move]}:{_words(event)}\n"


def prompt(lines: Sequence[str], talks: Talks, listing: Listing) -> str:
    """Its next token is the seller's move."""
    return f"{heading(listing)}{''.join(lines[-REMEMBERED:])}Seller{_level(talks.ask, listing)}"


def _level(price: float, listing: Listing) -> str:
    return f" {min(5 * round(20 * price / listing.list_price), 120)}"


def _words(event: Event) -> str:
    return f" {_cut(event.masked, _LINE_CHARACTERS)}".rstrip()


def _cut(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[:most].rpartition(" ")[0]
