"""A buyer and a seller that do what people did in the most similar logged states."""

from collections.abc import Iterable
from functools import partial
from random import Random

import numpy as np
import torch
from scipy.spatial import KDTree

from dialoop.agent.bargain_replay import Negotiation
from dialoop.agent.bargain_transitions import Transitions
from dialoop.core.errors import InputError
from dialoop.core.protocols import Floats
from dialoop.policies.critic import Menus
from dialoop.simulators.bargain.buyers import Buyer, Utterance, phrase, spoken_price
from dialoop.tasks.bargain.hearing import read
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import MOVES, WORDINGS
from dialoop.tasks.bargain.prices import OTHER_AMOUNT, PRICE
from dialoop.tasks.bargain.situations import Situations
from dialoop.tasks.bargain.tracker import Event, Talks

_NEIGHBOURS = 15
_STAND_INS = {
    "talk": "I see.",
    "propose": "How about $?",
    "offer": "I offer $.",
    "agree": "Deal.",
    "accept": "I accept.",
}


class HumanBuyers:
    """A buyer repeats one of its nearest logged replies: the act, the share of the gap given up, and the words."""

    def __init__(self, negotiations: Iterable[Negotiation]) -> None:
        states, self._replies = [], list[Event]()
        for each in negotiations:
            runs = [run for _, run in each.runs()]
            for run in (run for run in runs if run[0].buyer and run[0].before.deal is None):
                talks, ending = run[0].before, run[-1].event.intent in ("accept", "reject", "quit")
                event = run[-1].event if ending else max(reversed(run), key=lambda it: it.event.intent != "talk").event
                low = talks.bid or 0
                share = None if event.price is None else min((event.price - low) / max(talks.ask - low, 0.01), 1)
                states.append(_state(talks, each.listing))
                self._replies.append(event._replace(price=share))
            if not runs[-1][0].buyer and runs[-1][-1].event.intent not in ("accept", "reject", "quit"):
                states.append(_state(runs[-1][-1].after, each.listing))  # the buyer never answered
                self._replies.append(Event("quit"))
        if not states:
            raise InputError("The test dialogues hold no buyer's message.")
        self._tree = KDTree(states)

    def __call__(self, listing: Listing, random: Random) -> Buyer:
        return partial(self._reply, listing, random)

    def _reply(self, listing: Listing, random: Random, talks: Talks) -> Utterance:
        # Opening states are all alike, and the jitter lets any of them be drawn.
        state = [value + random.gauss(0, 0.02) for value in _state(talks, listing)]
        distances = self._tree.query(state, [min(_NEIGHBOURS, len(self._replies))])[0]
        event = self._replies[random.choice(sorted(self._tree.query_ball_point(state, distances[0] + 1e-9)))]
        if event.price is not None:
            low = min(talks.bid or 0, talks.ask)
            price = spoken_price(low + max(event.price, 0) * (talks.ask - low))
            event = event._replace(price=talks.ask if event.price == 1 else max(price, low))
        if event.intent in ("accept", "agree"):
            event = event._replace(intent="accept" if talks.binding == "seller" else "agree")
        elif event.intent == "reject":  # which ended a logged dialogue
            event = event._replace(intent="quit")
        usable = (
            event.masked and OTHER_AMOUNT not in event.masked and (PRICE in event.masked) == (event.price is not None)
        )
        stand_in = _STAND_INS.get(event.intent, "Bye.")
        text = phrase(event.masked if usable else stand_in, event.price, talks, random)
        # Words from another dialogue can mean something else after an offer: a passing "ok" would accept it.
        if talks.binding == "seller" and event.intent != "offer":
            accepts = read(text, listing, own=talks.bid, theirs=talks.ask).accepts
            text = text if accepts == (event.intent == "accept") else phrase(stand_in, event.price, talks, random)
        return Utterance(text, event)


class Retrieval:
    """The seller that makes the move of the nearest logged state, by prices, listing and the buyer's words."""

    def __init__(self, transitions: Transitions) -> None:
        keys, move = _keys(transitions.menus), transitions.logged.move
        self._logged = [keys[move == number] for number in range(len(MOVES))]

    def __call__(self, situations: Situations) -> Floats:
        keys = _keys(situations.menus)
        far = torch.full((len(keys),), 1e3)
        nearest = torch.stack([torch.cdist(keys, own).amin(1) if len(own) else far for own in self._logged], 1)
        return np.repeat(-nearest.numpy()[..., None], WORDINGS, 2)


def _keys(menus: Menus) -> torch.Tensor:
    return torch.cat([menus.state, 0.2 * menus.context], 1)


def _state(talks: Talks, listing: Listing) -> list[float]:
    """Scaled so that a distance of 1 is a large difference."""
    ask, gap = talks.ask / listing.list_price, max(talks.ask - (talks.bid or talks.ask), 0) / listing.list_price
    flags = (talks.bid is not None, talks.binding == "seller", talks.quoted, talks.replies == 0)
    step = talks.our_step / listing.list_price
    return [
        2 * ask,
        6 * gap,
        3 * step,
        min(talks.rounds, 5) / 4,
        min(talks.replies, 8) / 8,
        *(2.0 * flag for flag in flags),
    ]
