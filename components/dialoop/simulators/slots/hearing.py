"""What a simulated user makes of a reply: what it learns, what annoys it, and what it must set right."""

from dialoop.simulators.slots.user import cared_for, chance, fall_back, revised, stand_by
from dialoop.tasks.slots import acts as a
from dialoop.tasks.slots.database import Database, violated
from dialoop.tasks.slots.kernel import Record, routine
from dialoop.tasks.slots.tracker import confirms

# In units of patience: a reply that is of no use costs 1.
_REDUNDANT_QUESTION, _IDLE_QUESTION, _IDLE_CHECK, _UNASKED, _REFUSAL, _MISTAKE = 0.5, 0.25, 0.25, 0.3, 0.5, 0.5
_PUSHY_QUESTION, _IDLE_REMARK, _INVITATION = 1.0, 0.5, 0.1
UNASKED_COST, ACT_COST, ANNOYANCE_COST = 0.02, 0.002, 0.03  # in reward, where success is worth 1


@routine
def hear(user: Record, goal: Record, acts: Record, state: Record, db: Database) -> float:
    """Returns the reply's cost. The bot's `state` is read only for the row and the booking that its acts stand for."""
    cost, useful, checked = ACT_COST * acts.count, False, False
    user.turns += 1
    user.acts += acts.count
    due, patience, pushed = user.due, user.patience, False
    for number in range(acts.count):
        intent, d, slot, value = acts.items[number]
        part = goal.parts - 1
        while part >= 0 and goal.domain[part] != d:
            part -= 1
        if part < 0:
            continue
        domain, row = db.domains[d], state.focus[d]
        if intent in (a.INFORM, a.RECOMMEND) and slot >= 0 and domain.attribute >> slot & 1:
            useful |= part == user.part and (user.asked & ~user.answered) >> slot & 1
            cost += _learn(user, goal, part, slot, row, db)
        if intent == a.BOOK:
            useful = True
            cost += _judge_booking(user, goal, part, state, db)
        if part != user.part:
            continue
        values = user.values
        if intent == a.NOOFFER:
            useful = True
            _hear_no_match(user, goal, domain)
        elif slot < 0:
            continue
        elif intent == a.REQUEST and domain.detail >> slot & 1 and not goal.books[part]:
            pushed, user.due = True, user.due | 1 << slot
        elif intent == a.REQUEST:
            useful, user.due = True, user.due | 1 << slot
            user.patience -= _REDUNDANT_QUESTION if user.given >> slot & 1 else 0 if values[slot] else _IDLE_QUESTION
        elif slot == domain.concession:
            useful, user.agreed = True, value - a.KNOWN + 1 >= goal.least[part]
            user.verdict = a.ACCEPT if user.agreed else a.REJECT
            user.patience -= 0 if user.agreed else _REFUSAL
        elif confirms(domain, intent, slot):
            checked = True
            user.due |= (user.given >> slot & 1 and value != max(values[slot], a.DONTCARE)) << slot
        elif slot == domain.key and intent != a.SELECT:
            wrong = violated(domain, db.cells, row, values)
            useful |= domain.offer and not user.offered
            user.offered, user.due = not wrong, user.due | wrong
            user.patience -= _MISTAKE if wrong & user.given else 0
    if checked and user.due == due:
        user.patience -= _IDLE_CHECK
        if chance(user) < 0.5:  # says yes by saying some of it again
            user.due |= user.given & -user.given
    user.patience -= _PUSHY_QUESTION * pushed
    if not useful and not checked:
        invited = acts.count == 1 and acts.items[0, 0] == a.REQMORE
        user.patience -= 1 if user.nudged or user.asked & ~user.answered else _INVITATION if invited else _IDLE_REMARK
    return float(cost + ANNOYANCE_COST * (patience - user.patience))


@routine
def _learn(user: Record, goal: Record, part: int, slot: int, row: int, db: Database) -> float:
    if row != user.row[part]:
        user.right[part], user.row[part] = 0, row
    if not violated(db.domains[goal.domain[part]], db.cells, row, goal.wanted[part]):
        user.right[part] |= 1 << slot
    user.heard[part] |= 1 << slot
    if part == user.part:
        user.answered |= user.asked & 1 << slot
        if not user.asked >> slot & 1 and goal.asks[part] >> slot & 1 and user.right[part] >> slot & 1:
            user.answered |= 1 << slot  # saves a question, if it was true of the right row
    if (goal.asks[part] | cared_for(goal.wanted[part])) >> slot & 1:
        return 0.0
    user.patience -= _UNASKED
    return UNASKED_COST


@routine
def _hear_no_match(user: Record, goal: Record, domain: Record) -> None:
    if not user.settled and revised(goal, user.part) & user.given:
        fall_back(user, goal)
    else:  # it was misheard, and cannot know where
        user.due |= user.given & domain.search
        user.patience -= _MISTAKE


@routine
def _judge_booking(user: Record, goal: Record, part: int, state: Record, db: Database) -> float:
    """A booking is final: one that is unwanted, or wrong in any way, fails the dialogue."""
    d = goal.domain[part]
    domain = db.domains[d]
    if part != user.part:
        user.failed = True
        return 0.0
    wrong = not goal.books[part] or user.booked
    wrong |= violated(domain, db.cells, state.focus[d], goal.wanted[part]) != 0
    wrong |= domain.concession >= 0 and not (user.agreed and state.agreed[d])
    for slot in range(domain.slots):
        if (domain.detail | domain.required) >> slot & 1:
            wrong |= state.belief[d, slot] != goal.wanted[part, slot]
    user.failed |= wrong
    user.booked = user.offered = True
    stand_by(user, goal, True)
    user.given |= cared_for(goal.wanted[part])
    return float(domain.concession_cost * state.conceded[d])


@routine
def satisfied(user: Record, goal: Record, state: Record, db: Database) -> bool:
    """Whether a dialogue that has ended was a success."""
    if user.failed or user.part < goal.parts:
        return False
    for part in range(goal.parts):
        d = goal.domain[part]
        domain = db.domains[d]
        if goal.asks[part] & ~user.right[part]:
            return False
        for slot in range(domain.slots):  # constraints that no row holds, such as where a taxi goes
            free = (domain.search & ~(domain.exact | domain.earliest | domain.latest)) >> slot & 1
            if free and goal.wanted[part, slot] and state.belief[d, slot] != goal.wanted[part, slot]:
                return False
    return True
