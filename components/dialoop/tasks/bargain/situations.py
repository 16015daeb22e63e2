"""From the state of a negotiation to its candidates: wordings from the bank, and from live generation if it is on."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch

from dialoop.core.protocols import Floats
from dialoop.policies.critic import Menus
from dialoop.tasks.bargain import script
from dialoop.tasks.bargain.bank import WIDTH, Bank
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import ACCEPT, MOVES, REJECT, WORDINGS, Kind, Option, kinds_wanted, options
from dialoop.tasks.bargain.tracker import FEATURES, Event, Talks, features
from dialoop.tasks.bargain.wording import polish
from dialoop.text.causal import CausalModel

MOVE_FEATURES = 5
_LIVE_TOKENS = 16  # each costs a turn about 15 ms on one core, and few replies that pass the checks are longer


class Position(NamedTuple):
    listing: Listing
    talks: Talks
    lines: Sequence[str]  # the end of the script
    used: Sequence[str] = ()  # the templates said so far

    @property
    def prompt(self) -> str:
        return script.prompt(self.lines, self.talks, self.listing)


@dataclass(frozen=True)
class Situations:
    positions: Sequence[Position]
    options: list[list[Option]]
    wordings: list[dict[Kind, list[str]]]  # for the kinds of the legal moves
    menus: Menus


class Seller(Protocol):
    def __call__(self, situations: Situations) -> Floats:
        """Scores, [batch, moves, wordings]. The legal candidate with the highest is said."""


def situate(positions: Sequence[Position], bank: Bank, language: CausalModel | None = None) -> Situations:
    offered = [options(each.talks, each.listing) for each in positions]
    heard, titles = (
        bank.embed([each.talks.heard for each in positions]),
        bank.embed([each.listing.title for each in positions]),
    )
    wordings: list[dict[Kind, list[str]]] = [
        {kind: bank.nearest(vector, each.talks.just_bid, kind, each.used) for kind in set(kinds_wanted(own))}
        for each, own, vector in zip(positions, offered, heard, strict=True)
    ]
    if language:
        _add_generated(wordings, positions, offered, language)
    worded = np.array([[option.legal and move < ACCEPT for move, option in enumerate(own)] for own in offered])
    texts = [text for row, move in np.argwhere(worded).tolist() for text in wordings[row][offered[row][move].kind]]
    vectors = np.zeros((len(positions), len(MOVES), WORDINGS, WIDTH), np.float32)
    vectors[worded] = bank.embed(texts).reshape(-1, WORDINGS, WIDTH)
    moves = [[describe(option.event, each) for option in own] for each, own in zip(positions, offered, strict=True)]
    menus = Menus(
        torch.tensor([features(each.talks, each.listing) for each in positions]).view(-1, len(FEATURES)),
        torch.from_numpy(np.hstack([titles, heard])),
        torch.from_numpy(np.array(moves, np.float32)),
        torch.from_numpy(vectors),
        torch.tensor([[option.legal for option in own] for own in offered]),
        torch.tensor([[option.closes for option in own] for own in offered]),
        (torch.arange(len(MOVES)) == REJECT).repeat(len(positions), 1),
    )
    return Situations(positions, offered, wordings, menus)


def describe(event: Event, position: Position) -> list[float]:
    """A move's MOVE_FEATURES. Plain talk leaves our price where it is."""
    talks, listed = position.talks, position.listing.list_price
    price = talks.ask if event.price is None else min(event.price, talks.ask)
    gap = 0 if talks.bid is None else max(price - talks.bid, 0)
    step = min(5 * (talks.ask - price) / listed, 1.5)
    return [price / listed, step, 2 * gap / listed, float(event.price is None), float(price < talks.ask)]


def _add_generated(
    wordings: list[dict[Kind, list[str]]],
    positions: Sequence[Position],
    offered: list[list[Option]],
    language: CausalModel,
) -> None:
    """A generated reply that passes the checks takes the place of the bank's last."""
    prompts, kinds = [each.prompt for each in positions], list(map(kinds_wanted, offered))
    openings = [[script.OPENINGS[kind] for kind in own] for own in kinds]
    written = language.complete(prompts, openings, zlib.crc32("".join(prompts).encode()), _LIVE_TOKENS)
    for own, position, wanted, texts in zip(wordings, positions, kinds, written, strict=True):
        for kind, text in zip(wanted, texts, strict=True):
            if (template := polish(text, kind, position.talks.just_bid)) and template not in (
                *own[kind],
                *position.used,
            ):
                own[kind] = [template, *own[kind][:-1]]
