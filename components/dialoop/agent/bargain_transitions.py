"""Logged negotiations as offline RL sees them: a row for each state in which it was the seller's turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from dialoop.agent.bargain_replay import Moment, Negotiation
from dialoop.policies.critic import Menus
from dialoop.tasks.bargain.bank import Bank
from dialoop.tasks.bargain.menu import ACCEPT, MEET, REJECT, TALK
from dialoop.tasks.bargain.situations import Position, Situations, describe, situate
from dialoop.tasks.bargain.tracker import Event

NO_MOVE = -1  # the log ends before the seller's reply


class Logged(NamedTuple):
    """[rows, ...] each."""

    move: Tensor  # the nearest on the menu, or NO_MOVE
    numbers: Tensor  # [rows, move_features], of the very price that was named
    wording: Tensor  # [rows, width]
    answered: Tensor  # the move left the talks open, so the row shows what a buyer did next
    revenue: Tensor  # over the list price, where the buyer then accepted
    goes_on: Tensor  # the next row is the next state
    dialogue: Tensor


@dataclass(frozen=True)
class Transitions:
    menus: Menus
    logged: Logged

    @classmethod
    def read(cls, folder: Path) -> Self:
        tensors = load_file(folder / "transitions.safetensors")
        return cls(Menus(*map(tensors.__getitem__, Menus._fields)), Logged(*map(tensors.__getitem__, Logged._fields)))

    def write(self, folder: Path) -> None:
        save_file({**self.menus._asdict(), **self.logged._asdict()}, folder / "transitions.safetensors")


class _Row(NamedTuple):
    position: Position
    move: int = NO_MOVE
    event: Event = Event("talk")
    answered: bool = False
    revenue: float = 0
    goes_on: bool = False


def transitions_of(negotiations: Iterable[Negotiation], bank: Bank) -> tuple[Transitions, Situations]:
    numbered = [(number, row) for number, each in enumerate(negotiations) for row in _rows(each)]
    rows = [row for _, row in numbered]
    situations = situate([row.position for row in rows], bank)
    logged = Logged(
        torch.tensor([row.move for row in rows]),
        torch.tensor([describe(row.event, row.position) for row in rows]),
        torch.from_numpy(bank.embed([row.event.masked if row.answered else "" for row in rows])),
        torch.tensor([row.answered for row in rows]),
        torch.tensor([row.revenue for row in rows], dtype=torch.float32),
        torch.tensor([row.goes_on for row in rows]),
        torch.tensor([number for number, _ in numbered]),
    )
    return Transitions(situations.menus, logged), situations


def _rows(negotiation: Negotiation) -> Iterator[_Row]:
    """They stop where the seller takes the buyer's price or breaks off, for the value of both is known."""
    listing, runs = negotiation.listing, negotiation.runs()
    for number, (place, run) in enumerate(runs):
        if run[0].buyer:
            if number == len(runs) - 1 and not _ends(run, True):
                yield _Row(Position(listing, run[-1].after, negotiation.lines))
            continue
        position, talks = Position(listing, run[0].before, negotiation.lines[:place]), run[-1].after
        move, event = _gist(run)
        if move in (MEET, ACCEPT, REJECT) or talks.deal is not None:
            yield _Row(position, move, event)
            return
        reply = runs[number + 1][1] if number + 1 < len(runs) else []
        if reply and not _ends(reply, number + 2 == len(runs)):
            yield _Row(position, move, event, answered=True, goes_on=True)
            continue
        accepted = any(moment.event.intent == "accept" for moment in reply)
        yield _Row(position, move, event, answered=True, revenue=accepted * talks.ask / listing.list_price)
        return


def _gist(run: list[Moment]) -> tuple[int, Event]:
    """Of several messages in a row, the one that moves the price furthest stands for all."""
    chosen = max(reversed(run), key=lambda moment: moment.move if moment.move != REJECT else TALK + 0.5)
    move = REJECT if run[-1].move == REJECT and chosen.move < MEET else chosen.move
    price = run[-1].after.ask if move != TALK else None
    return move, Event("propose", price, " ".join(moment.event.masked for moment in run).strip())


def _ends(run: list[Moment], last: bool) -> bool:
    return run[-1].after.deal is not None or (last and run[-1].event.intent in ("accept", "reject", "quit"))
