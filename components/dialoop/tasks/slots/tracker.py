"""Dialogue state as a fold over public acts. The simulator, log replay and the server all fold with these routines."""

import numpy as np

from dialoop.tasks.slots import acts as a
from dialoop.tasks.slots import utterances as u
from dialoop.tasks.slots.database import Database, search, violated
from dialoop.tasks.slots.kernel import Record, routine
from dialoop.tasks.slots.schema import MAX_DOMAINS, MAX_SLOTS

_BY_DOMAIN = (
    "matches",  # how many rows meet the constraints
    "focus",  # the row that replies speak of, or -1
    "asked",  # attributes that the user has asked for
    "told",  # attributes of the focus that the user has been told since
    "prompted",  # slots that the agent has asked about
    "conceded",  # how many steps up the concessions the agent has gone
)
_FLAGS_BY_DOMAIN = ("opened", "offered", "wants", "confirmed", "agreed", "booked", "owed_ref")
STATE = np.dtype(
    [
        *((name, "i4") for name in ("turn", "active", "heard", "said", "repeats", "owing")),
        *((name, "i4", MAX_DOMAINS) for name in _BY_DOMAIN),
        *((name, "i1", MAX_DOMAINS) for name in _FLAGS_BY_DOMAIN),
        ("belief", "i4", (MAX_DOMAINS, MAX_SLOTS)),
    ],
    align=True,
)
BLANK = np.zeros(1, STATE)
BLANK["active"], BLANK["focus"] = -1, -1


@routine
def hear_user(state: Record, acts: Record, db: Database) -> None:
    heard, changed = 0, 0  # kinds of act; domains whose constraints changed
    for number in range(acts.count):
        intent, d, slot, value = acts.items[number]
        if intent == a.BYE:
            heard |= u.LEAVES
        if d < 0:
            continue
        domain = db.domains[d]
        if not state.opened[d]:
            state.opened[d], heard, changed = True, heard | u.OPENS, changed | 1 << d
        state.active = d
        if intent in (a.ACCEPT, a.REJECT):
            state.agreed[d] = intent == a.ACCEPT and state.conceded[d] > 0
            heard |= u.ACCEPTS if intent == a.ACCEPT else u.REJECTS
        elif intent == a.BOOK or (intent == a.REQUEST and (slot == a.REF or 0 <= slot == domain.concession)):
            state.wants[d], state.owed_ref[d], heard = True, state.booked[d], heard | u.DETAILS
        elif slot < 0:
            continue
        elif intent == a.REQUEST and domain.attribute >> slot & 1:
            state.asked[d] |= 1 << slot
            state.told[d] &= ~(1 << slot)
            heard |= u.ASKS
        elif intent == a.INFORM and (domain.search | domain.detail) >> slot & 1:
            value = _resolve(state, db, d, slot, value)
            before = state.belief[d, slot]
            if value == a.DONTCARE and (domain.required | domain.detail) >> slot & 1:
                heard |= u.SHRUGS  # these need a value, so indifference does not fill them
            elif value != a.UNSET:
                state.belief[d, slot] = value
                if value != before:
                    state.confirmed[d] = False
                    changed |= (domain.search >> slot & 1) << d
                    heard |= u.CORRECTS if before > a.DONTCARE else 0
                state.wants[d] |= domain.detail >> slot & 1
                heard |= u.DETAILS if domain.detail >> slot & 1 else u.SHRUGS if value == a.DONTCARE else u.CONSTRAINS
    for d in range(len(db.domains)):
        if changed >> d & 1:
            _refocus(state, db, d)
    state.turn += 1
    state.heard = heard
    _note_owing(state, db)


@routine
def hear_agent(state: Record, acts: Record, db: Database) -> None:
    for number in range(acts.count):
        intent, d, slot, value = acts.items[number]
        if d < 0:
            continue
        domain = db.domains[d]
        if intent == a.BOOK:
            state.booked[d] = True
        elif slot == a.REF:
            state.owed_ref[d] = False
        elif slot < 0:
            continue
        elif intent == a.REQUEST:
            state.prompted[d] |= 1 << slot
        elif slot == domain.concession:
            state.conceded[d], state.agreed[d] = max(value - a.KNOWN + 1, 0), False
        elif confirms(domain, intent, slot):
            state.confirmed[d] = True
        elif intent in (a.INFORM, a.RECOMMEND):
            if slot == domain.key:
                _follow(state, db, d, value)
            state.told[d] |= domain.attribute & 1 << slot
    said = kinds_said(acts, db)
    state.repeats = state.repeats + 1 if said == state.said else 0
    state.said = said
    _note_owing(state, db)


@routine
def confirms(domain: Record, intent: int, slot: int) -> bool:
    """Whether an act reads back what the user said."""
    if intent == a.SELECT:
        return bool(slot != domain.key or domain.required >> slot & 1)
    return bool(intent == a.OFFERBOOK and domain.detail >> slot & 1)


@routine
def kinds_said(acts: Record, db: Database) -> int:
    """The key of an agent's utterance."""
    said = 0
    for number in range(acts.count):
        intent, d, slot, _ = acts.items[number]
        if d < 0:
            said |= u.CLOSES if intent == a.BYE else u.INVITES
        elif intent == a.BOOK or slot == a.REF:
            said |= u.BOOKS
        elif intent in (a.NOOFFER, a.NOBOOK):
            said |= u.FAILS
        elif slot < 0:
            said |= u.CONFIRMS if intent == a.OFFERBOOK else 0
        elif intent == a.REQUEST:
            said |= u.ASKS_DETAIL if db.domains[d].detail >> slot & 1 else u.ASKS_CONSTRAINT
        elif slot == db.domains[d].concession:
            said |= u.CONCEDES
        elif confirms(db.domains[d], intent, slot):
            said |= u.CONFIRMS
        else:
            said |= u.OFFERS if slot == db.domains[d].key and db.domains[d].offer else u.ANSWERS
    return said


@routine
def _resolve(state: Record, db: Database, d: int, slot: int, value: int) -> int:
    """A reference takes the value of the row that was offered in the other domain, or else the user's words there."""
    if value >= 0:
        return value
    source, place = divmod(-1 - value, MAX_SLOTS)
    row = state.focus[source]
    value = db.cells[row, place] if row >= 0 and db.cells[row, place] else state.belief[source, place]
    if value < a.KNOWN or not db.domains[source].vocabulary[place]:
        return int(value)
    meaning = db.meanings[db.domains[source].meanings_at[place] + value - a.KNOWN]
    for number in range(db.domains[d].vocabulary[slot]):
        if db.meanings[db.domains[d].meanings_at[slot] + number] == meaning:
            return a.KNOWN + number
    return a.OTHER


@routine
def _refocus(state: Record, db: Database, d: int) -> None:
    domain, row = db.domains[d], state.focus[d]
    count, best = search(db, d, state.belief[d], -1)
    # Where the key is required, a row is one customer's record, and none is spoken of until it is named.
    if domain.key >= 0 and domain.required >> domain.key & 1 and state.belief[d, domain.key] < a.OTHER:
        best = -1
    state.matches[d] = count
    spoken_of = row >= 0 and (state.offered[d] or state.told[d] or state.booked[d])
    if not spoken_of or violated(domain, db.cells, row, state.belief[d]):
        _move_focus(state, d, best)
        state.booked[d] = False


@routine
def _follow(state: Record, db: Database, d: int, key: int) -> None:
    """A logged agent may name another row than the one in focus."""
    domain = db.domains[d]
    state.offered[d] = True
    if key >= a.KNOWN and (state.focus[d] < 0 or db.cells[state.focus[d], domain.key] != key):
        for row in range(domain.first_row, domain.first_row + domain.rows):
            if db.cells[row, domain.key] == key and not violated(domain, db.cells, row, state.belief[d]):
                state.focus[d] = row
                return


@routine
def _move_focus(state: Record, d: int, row: int) -> None:
    """What was said of the old row no longer holds, so the user's questions are open again."""
    state.focus[d], state.told[d], state.offered[d] = row, 0, False
    state.conceded[d], state.agreed[d] = 0, False


@routine
def _note_owing(state: Record, db: Database) -> None:
    """The set of domains with a question that can be answered and has not been."""
    state.owing = 0
    for d in range(len(db.domains)):
        if state.focus[d] >= 0 and (state.asked[d] & ~state.told[d] or state.owed_ref[d]):
            state.owing |= 1 << d


@routine
def filled(state: Record, domain: Record, d: int) -> int:
    """The slots that the user has given, or does not care about."""
    slots = 0
    for slot in range(domain.slots):
        slots |= (state.belief[d, slot] != a.UNSET) << slot
    return slots
