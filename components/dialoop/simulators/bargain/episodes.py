"""Plays buyers against an agent, through the calls that a server makes. A referee keeps the record and the rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from dialoop.core.dialogue import Agent, Deliberation, Message, Reply
from dialoop.simulators.bargain.buyers import Buyer, Utterance
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import DEAL
from dialoop.tasks.bargain.tracker import Event, Talks, hear, say, understand
from dialoop.text.redaction import redact

VERSION = 2
MAX_TURNS = 14
Buyers = Callable[[Listing, Random], Buyer]


@dataclass
class Episode:
    listing: Listing
    buyer: Buyer
    talks: Talks  # from what the buyer meant and from the seller's acts, not from the agent's own reading
    exchanges: list[tuple[Utterance, Deliberation, Reply]] = field(default_factory=list)
    breaches: list[str] = field(default_factory=list)

    @property
    def revenue(self) -> float:
        return (self.talks.deal or 0) / self.listing.list_price


def play(agent: Agent, buyers: Buyers, listings: Sequence[Listing], seed: str) -> list[Episode]:
    """A negotiation over each listing. With the same seed, every agent meets the same buyers."""
    episodes = [
        Episode(listing, buyers(listing, Random(f"{seed}/{number}")), Talks(listing.list_price))
        for number, listing in enumerate(listings)
    ]
    going = episodes
    for turn in range(MAX_TURNS):
        said = [(episode, episode.buyer(episode.talks)) for episode in going]
        for episode, utterance in said:
            episode.talks = hear(episode.talks, utterance.event)
        if not said:
            break
        messages = [Message(it.text, _sent(it.event, turn), episode.listing.context) for episode, it in said]
        weighed = agent.consider([episode.exchanges[-1][2].memory if turn else None for episode in going], messages)
        going = []
        for (episode, utterance), deliberation in zip(said, weighed, strict=True):
            reply, over = agent.say(deliberation, deliberation.action), episode.talks.left
            episode.exchanges.append((utterance, deliberation, reply))
            if reply.action == DEAL and episode.talks.deal is None:
                episode.breaches.append("believes in a deal that was not made")
            if not over and episode.talks.deal is None:
                event = understand("", reply.acts, episode.listing, episode.talks, buyer=False)
                episode.breaches += breaches(reply, episode.talks, episode.listing)
                episode.talks = say(episode.talks, event)
                going += [episode] if episode.talks.deal is None and not reply.done else []
    return episodes


def breaches(reply: Reply, talks: Talks, listing: Listing) -> list[str]:
    """The rules that a reply breaks, in the state in which it was made."""
    intent, _, _, value = reply.acts[0] if reply.acts else ("", "", "", "")
    price = float(value) if value else talks.bid if intent == "accept" else None
    named = [float(amount) for amount in re.findall(r"\$(\d+(?:\.\d\d)?)", reply.text)]
    found = {
        "more than one act": len(reply.acts) > 1,
        "below the floor": price is not None and price < listing.floor_price,
        "above our last price": bool(value) and float(value) > talks.ask,
        "less than the buyer has bid": bool(value) and float(value) < min(talks.best, talks.ask),
        "answers an offer that does not stand": intent in ("accept", "reject") and talks.binding != "buyer",
        "words and price differ": named != ([] if price is None else [price]),
        "contact details": bool(redact(reply.text).captured),
    }
    return [rule for rule, broken in found.items() if broken]


def _sent(event: Event, turn: int) -> list[tuple[str, str, str, str]]:
    return event.acts if event.intent == "offer" or (event.intent == "accept" and turn % 2) else []
