"""A simulated user's turn. It takes its domains in order: constraints, then questions, then the booking."""

from dialoop.simulators.slots.user import cared_for, chance, fall_back, revised, stand_by
from dialoop.tasks.slots import acts as a
from dialoop.tasks.slots.acts import add, size
from dialoop.tasks.slots.database import Database
from dialoop.tasks.slots.kernel import Record, routine


@routine
def speak(user: Record, goal: Record, db: Database, acts: Record) -> None:
    acts.count = 0
    while user.part < goal.parts:
        _pursue(user, goal, db.domains[goal.domain[user.part]], acts)
        if acts.count:
            return
        user.part += 1
        user.given = user.asked = user.answered = user.due = 0
        user.opened = user.offered = user.demanded = user.agreed = user.booked = False
    add(acts, a.BYE, a.GENERAL, a.NO_SLOT, 0)


@routine
def _pursue(user: Record, goal: Record, domain: Record, acts: Record) -> None:
    """Say the next things about the part in hand, or nothing if it is done."""
    part, d = user.part, goal.domain[user.part]
    waited, user.nudged = user.nudged, False
    opening, user.opened = not user.opened, True
    if opening:
        stand_by(user, goal, not revised(goal, part))
    elif not (user.settled or goal.hopeless[part] or cared_for(goal.tried[part]) & domain.search & ~user.given):
        fall_back(user, goal)  # the first try matched, and the user thinks again
    answered = goal.asks[part] != 0 and not goal.asks[part] & ~user.answered
    if answered and user.brisk and user.settled and not goal.books[part]:
        return
    values = user.values
    cared = cared_for(values)
    if user.verdict:
        add(acts, user.verdict, d, domain.concession, 0)
        user.verdict = 0
    prompted = user.due
    if size(prompted & ~user.given) > 1 and chance(user) < 0.3:  # answers only a part of a long question
        prompted &= ~_pick(user, prompted & ~user.given, 1)
    if user.hasty and goal.asks[part] & ~user.asked and chance(user) < 0.3:  # is too keen to ask to listen
        prompted &= user.given
    if user.stubborn and user.asked & ~user.answered and user.settled and not _kept_back(user, domain, cared):
        for slot in range(domain.slots):
            if (user.asked & ~user.answered) >> slot & 1:
                add(acts, a.REQUEST, d, slot, 0)
        return
    _give(user, values, d, prompted, acts)
    user.due = 0
    if opening and (user.vague or not cared & domain.search):
        add(acts, a.INFORM, d, a.NO_SLOT, 0)
        if user.vague and cared & domain.search:
            return
    room = 1 + int(chance(user) * user.initiative + 0.5) if not acts.count or chance(user) < 0.6 else 0
    room = min(room, 4)
    shy = user.reticent and not (waited and chance(user) < 0.5)

    constraints = cared & domain.search & ~user.given
    _give(user, values, d, _pick(user, constraints & ~(domain.required if shy else 0), room - acts.count), acts)
    constraints &= ~user.given
    named = domain.key >= 0 and cared >> domain.key & 1
    searching = constraints != 0 or not user.settled or (domain.offer and not user.offered and not named)
    # A hasty user with no row in sight still waits for the optional constraints, which nobody else can know of.
    runs_on = user.hasty and user.given != 0 and not constraints & ~domain.required
    questions = goal.asks[part] & ~user.answered
    if (not searching and not acts.count) or runs_on or user.asked & questions:
        again = user.asked & questions if not acts.count or chance(user) < 0.5 else 0
        new = _pick(user, questions & ~user.asked, room - acts.count - size(again)) if runs_on or not searching else 0
        user.asked |= new
        for slot in range(domain.slots):
            if (again | new) >> slot & 1:
                add(acts, a.REQUEST, d, slot, 0)
    to_book = goal.books[part] and not user.booked
    ready = not searching and not acts.count and not questions
    if to_book and user.settled and (ready or (runs_on and not questions & ~user.asked and room > acts.count)):
        details = domain.detail & ~user.given
        if details and (user.demanded or not shy or chance(user) < 0.5):
            count = 1 if shy and not user.demanded else 0 if shy else max(room - acts.count, 1)
            _give(user, values, d, _pick(user, details, count), acts)
        elif not user.demanded and not user.given & domain.detail:
            add(acts, a.REQUEST, d, domain.concession if domain.concession >= 0 else a.REF, 0)
        user.demanded = True
    if not acts.count and (searching or questions or to_book):
        _insist(user, values, domain, d, to_book and not searching, acts)
        user.nudged = not opening or user.reticent


@routine
def _kept_back(user: Record, domain: Record, cared: int) -> bool:
    """Whether the bot cannot answer yet, because it lacks the record's key or has misheard something."""
    return bool(user.due & user.given or (domain.key >= 0 and (cared & ~user.given) >> domain.key & 1))


@routine
def _insist(user: Record, values: Record, domain: Record, d: int, on_booking: bool, acts: Record) -> None:
    """With nothing new to say, say something again."""
    said = user.given & cared_for(values) & (domain.detail if on_booking else domain.search)
    if said and chance(user) < 0.6:
        _give(user, values, d, _pick(user, said, 1), acts)
    elif on_booking:
        add(acts, a.REQUEST, d, domain.concession if domain.concession >= 0 else a.REF, 0)
    else:
        add(acts, a.INFORM, d, a.NO_SLOT, 0)


@routine
def _give(user: Record, values: Record, d: int, slots: int, acts: Record) -> None:
    user.given |= slots
    for slot in range(len(values)):
        if slots >> slot & 1:
            add(acts, a.INFORM, d, slot, max(values[slot], a.DONTCARE))


@routine
def _pick(user: Record, slots: int, most: int) -> int:
    """A random subset of `most` slots, or all if there are fewer."""
    picked, left = 0, size(slots)
    while slots and most > 0:
        lowest = slots & -slots
        if most >= left or chance(user) * left < most:
            picked, most = picked | lowest, most - 1
        slots, left = slots ^ lowest, left - 1
    return picked


@routine
def garble(user: Record, db: Database, rate: float, acts: Record) -> None:
    """Turn what the user said into what the bot hears: each value may become another of its slot's."""
    for number in range(acts.count if rate else 0):
        intent, d, slot, value = acts.items[number]
        if intent == a.INFORM and value >= a.KNOWN and chance(user) < rate:
            known = db.domains[d].vocabulary[slot]
            if known:
                acts.items[number, 3] = a.KNOWN + (value - a.KNOWN + 1 + int(chance(user) * (known - 1))) % known
            else:
                acts.items[number, 3] = a.KNOWN + (value - a.KNOWN + 60 * (1 + int(chance(user) * 23))) % (24 * 60)
