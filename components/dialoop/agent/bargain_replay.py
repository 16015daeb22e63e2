"""Logged negotiations, folded through the tracker that serves."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from dialoop.core.records import Corpus
from dialoop.tasks.bargain import script
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import nearest_move
from dialoop.tasks.bargain.tracker import Event, Talks, hear, say, understand


class Moment(NamedTuple):
    """One message, with the state on each side of it."""

    turn: int
    buyer: bool
    text: str
    event: Event
    move: int  # the seller's nearest
    before: Talks
    after: Talks


@dataclass(frozen=True)
class Negotiation:
    conversation_id: str
    split: str
    listing: Listing
    outcome: float | None
    moments: list[Moment]
    lines: list[str]  # the script, a line for each moment

    def runs(self) -> list[tuple[int, list[Moment]]]:
        """Each side's messages in a row, with the place of the first."""
        grouped = (list(run) for _, run in groupby(enumerate(self.moments), key=lambda each: each[1].buyer))
        return [(run[0][0], [moment for _, moment in run]) for run in grouped]


def fold(corpus: Corpus, *splits: str) -> Iterator[Negotiation]:
    corpus = corpus.where(pl.col("split").is_in(splits)) if splits else corpus
    turns = corpus.turns.group_by("conversation_id").agg("turn", "speaker", "text", "acts")
    for row in corpus.conversations.join(turns, on="conversation_id", maintain_order="left").iter_rows(named=True):
        listing = Listing.of(json.loads(row["context"]))
        talks, moments, lines = Talks(listing.list_price), list[Moment](), list[str]()
        for turn, speaker, text, acts in zip(row["turn"], row["speaker"], row["text"], row["acts"], strict=True):
            event = understand(text or "", acts or (), listing, talks, buyer=(buyer := speaker == "user"))
            move = nearest_move(talks, listing, event)
            after = hear(talks, event) if buyer else say(talks, event)
            if not buyer and moments and not moments[-1].buyer:  # a second message of one reply
                after = _one_reply(talks, after)
            moments.append(Moment(turn, buyer, text or "", event, move, talks, after))
            lines.append(
                script.buyer_line(event, listing) if buyer else script.seller_line(event, move, talks, listing)
            )
            talks = after
        yield Negotiation(row["conversation_id"], row["split"], listing, row["outcome"], moments, lines)


def _one_reply(first: Talks, both: Talks) -> Talks:
    return replace(
        both,
        binding=both.binding or first.binding,
        quoted=first.quoted or both.quoted,
        replies=first.replies,
        rounds=first.rounds,
        our_step=max(first.our_step, both.our_step),
        our_holds=min(first.our_holds, both.our_holds),
    )
