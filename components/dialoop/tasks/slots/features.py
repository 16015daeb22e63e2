"""The tracker's state as numbers. They describe the active domain by the roles of its slots, never by its name."""

import numpy as np

from dialoop.core.protocols import Floats, Ints, Spaces
from dialoop.tasks.slots import utterances as u
from dialoop.tasks.slots.acts import size
from dialoop.tasks.slots.database import Database
from dialoop.tasks.slots.kernel import Record, routine
from dialoop.tasks.slots.menu import ACTIONS
from dialoop.tasks.slots.schema import MAX_SLOTS
from dialoop.tasks.slots.tracker import filled

IDLE, LEAVING, OWING, UNCONSTRAINED, LACKS_REQUIRED, NO_MATCH, TO_OFFER, TO_BOOK = range(8)
LACKS_DETAILS, HAGGLING, BOOKED, _PHASE = range(8, 12)  # the columns before _PHASE say where the dialogue stands
TURN, REPEATS, ONE_MATCH, FEW_MATCHES, MANY_MATCHES, FILLED_SHARE, QUESTIONS, OWING_ELSEWHERE = range(11, 19)
BOOKABLE, OFFERS, HAS_DETAILS, CONFIRMED, CONCEDED, AGREED, TOLD, UNHEARD, PROMPTED = range(19, 28)
FILLED, PENDING, OPEN = (28 + block * MAX_SLOTS for block in range(3))  # each + the slot's place
TRACKED = OPEN + MAX_SLOTS

EMBEDDED = 2 * u.WIDTH  # a policy's features are the last two utterances' embeddings, then the tracker's
SPACES = Spaces(features=EMBEDDED + TRACKED, phase_features=EMBEDDED + _PHASE, actions=len(ACTIONS))


@routine
def describe(state: Record, db: Database, out: Floats, keys: Ints) -> None:
    """Fill one row of tracker features, and the keys of the last two utterances."""
    keys[0], keys[1] = state.heard, u.FIRST_AGENT_KEY + state.said
    out[:] = 0
    d = state.active
    out[IDLE], out[LEAVING], out[OWING] = d < 0, (state.heard & u.LEAVES) != 0, state.owing != 0
    out[TURN], out[REPEATS], out[UNHEARD] = min(state.turn, 20) / 20, min(state.repeats, 3) / 3, state.heard == 0
    if d < 0:
        return
    domain, matches = db.domains[d], state.matches[d]
    given, pending = filled(state, domain, d), state.asked[d] & ~state.told[d]
    to_book = domain.bookable and state.wants[d] and not state.booked[d]
    out[UNCONSTRAINED] = domain.search != 0 and (given & domain.search) == 0
    out[LACKS_REQUIRED] = (domain.required & ~given) != 0
    out[NO_MATCH], out[ONE_MATCH] = matches == 0, matches == 1
    out[FEW_MATCHES], out[MANY_MATCHES] = 1 < matches <= 5, matches > 5
    out[TO_OFFER] = domain.offer and matches > 0 and not state.offered[d]
    out[TO_BOOK], out[BOOKED] = to_book, state.booked[d]
    out[LACKS_DETAILS] = to_book and (domain.detail & ~given) != 0
    out[FILLED_SHARE] = size(given & domain.search) / max(size(domain.search), 1)
    out[QUESTIONS], out[OWING_ELSEWHERE] = min(size(pending), 3) / 3, (state.owing & ~(1 << d)) != 0
    out[BOOKABLE], out[OFFERS], out[HAS_DETAILS] = domain.bookable, domain.offer, domain.detail != 0
    out[CONFIRMED], out[TOLD] = state.confirmed[d], state.told[d] != 0
    out[PROMPTED] = min(size(state.prompted[d]), 3) / 3
    if domain.concession >= 0:
        out[HAGGLING], out[AGREED] = to_book and not state.agreed[d], state.agreed[d]
        out[CONCEDED] = state.conceded[d] / domain.vocabulary[domain.concession]
    for slot in range(domain.slots):
        out[FILLED + slot], out[PENDING + slot] = given >> slot & 1, pending >> slot & 1
        out[OPEN + slot] = ((domain.search | domain.detail) & ~given & ~state.prompted[d]) >> slot & 1


def embed(tracked: Floats, keys: Ints, table: Floats) -> Floats:
    """[batch, SPACES.features], from the rows that `describe` fills and a table of utterance embeddings."""
    return np.concatenate([table.take(keys, axis=0).reshape(len(keys), EMBEDDED), tracked], axis=1)
