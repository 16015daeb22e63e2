"""What the bot can say: a menu that is the same in every domain, its legal mask, and the acts of each entry."""

from dialoop.core.protocols import Flags
from dialoop.tasks.slots import acts as a
from dialoop.tasks.slots.acts import add
from dialoop.tasks.slots.database import Database, search
from dialoop.tasks.slots.kernel import Record, routine
from dialoop.tasks.slots.schema import MAX_SLOTS
from dialoop.tasks.slots.tracker import filled

_MOVES = (
    *("recommend", "ask_required", "ask_details", "confirm", "book", "ask_more"),  # these can follow an answer
    *("answer", "narrow", "select", "describe", "no_match", "concede", "concede_all", "greet", "bye"),
)
RECOMMEND, ASK_REQUIRED, ASK_DETAILS, CONFIRM, BOOK, ASK_MORE = range(6)
ANSWER, NARROW, SELECT, DESCRIBE, NO_MATCH, CONCEDE, CONCEDE_ALL, GREET, BYE = range(6, len(_MOVES))
ANSWER_AND = len(_MOVES)  # + a move before ANSWER
REQUEST = ANSWER_AND + ANSWER  # + the slot's place in the active domain
INFORM = REQUEST + MAX_SLOTS
ACTIONS = (
    *_MOVES,
    *(f"answer+{move}" for move in _MOVES[:ANSWER]),
    *(f"{intent}_{slot}" for intent in ("request", "inform") for slot in range(MAX_SLOTS)),
)


@routine
def legal(state: Record, db: Database, mask: Flags) -> None:
    """Only what would be empty or untrue is ruled out. A booking made too soon, say, is possible."""
    mask[:] = False
    mask[ASK_MORE] = mask[GREET] = mask[BYE] = True
    d = state.active
    if d < 0:
        return
    domain, found = db.domains[d], state.focus[d] >= 0
    given, open_ = filled(state, domain, d), found and domain.bookable and not state.booked[d]
    mask[ASK_REQUIRED] = (domain.required & ~given) != 0
    mask[ASK_DETAILS] = (domain.detail & ~given) != 0
    mask[NARROW] = found and state.matches[d] > 1 and (domain.search & ~given) != 0
    mask[CONFIRM] = given != 0 and not state.confirmed[d]
    mask[NO_MATCH] = state.matches[d] == 0
    mask[RECOMMEND] = found and domain.key >= 0
    mask[SELECT] = mask[RECOMMEND] and state.matches[d] > 1
    mask[DESCRIBE] = found and domain.attribute != 0
    mask[BOOK] = open_
    if open_ and domain.concession >= 0:
        mask[CONCEDE] = mask[CONCEDE_ALL] = state.conceded[d] < domain.vocabulary[domain.concession]
    mask[ANSWER] = state.owing != 0
    for move in range(ANSWER):
        mask[ANSWER_AND + move] = mask[ANSWER] and mask[move]
    for slot in range(domain.slots):
        mask[REQUEST + slot] = (domain.search | domain.detail) >> slot & 1
        mask[INFORM + slot] = found and domain.attribute >> slot & 1


@routine
def ground(state: Record, db: Database, action: int, acts: Record) -> None:
    """Write the acts of a legal action. Every value comes from the database or from the user."""
    acts.count = 0
    answers = action == ANSWER or ANSWER_AND <= action < REQUEST
    move = action - ANSWER_AND if answers and action != ANSWER else action
    d = state.active
    if move == RECOMMEND:
        key = db.domains[d].key
        add(acts, a.RECOMMEND, d, key, db.cells[state.focus[d], key])
    for other in range(len(db.domains) if answers else 0):
        if state.owing >> other & 1:
            _tell(state, db, other, state.asked[other] & ~state.told[other], acts)
            if state.owed_ref[other]:
                add(acts, a.INFORM, other, a.REF, state.focus[other] - db.domains[other].first_row)
    if move in (ASK_MORE, GREET, BYE):
        add(acts, a.REQMORE if move == ASK_MORE else a.GREET if move == GREET else a.BYE, a.GENERAL, a.NO_SLOT, 0)
    elif move not in (RECOMMEND, ANSWER):
        _ground_in_domain(state, db, move, acts)


@routine
def _ground_in_domain(state: Record, db: Database, move: int, acts: Record) -> None:
    d = state.active
    domain, row = db.domains[d], state.focus[d]
    missing, wanted = ~filled(state, domain, d), 0
    if move >= INFORM:
        _tell(state, db, d, 1 << move - INFORM, acts)
    elif move >= REQUEST:
        wanted = 1 << move - REQUEST
    elif move in (ASK_REQUIRED, ASK_DETAILS):
        wanted = missing & (domain.required if move == ASK_REQUIRED else domain.detail)
    elif move == NARROW:
        add(acts, a.INFORM, d, a.CHOICE, state.matches[d])
        wanted = missing & domain.search & -(missing & domain.search)  # the first of them
    elif move == SELECT:
        add(acts, a.SELECT, d, domain.key, db.cells[row, domain.key])
        add(acts, a.SELECT, d, domain.key, db.cells[search(db, d, state.belief[d], row)[1], domain.key])
    elif move == DESCRIBE:
        _tell(state, db, d, domain.attribute | (1 << domain.key if domain.key >= 0 else 0), acts)
    elif move == NO_MATCH:
        add(acts, a.NOOFFER, d, a.NO_SLOT, 0)
    elif move == BOOK:
        add(acts, a.BOOK, d, a.NO_SLOT, 0)
        add(acts, a.INFORM, d, a.REF, row - domain.first_row)
    elif move in (CONCEDE, CONCEDE_ALL):
        step = state.conceded[d] if move == CONCEDE else domain.vocabulary[domain.concession] - 1
        add(acts, a.OFFERBOOK, d, domain.concession, a.KNOWN + step)
    for slot in range(domain.slots):
        if wanted >> slot & 1:
            add(acts, a.REQUEST, d, slot, 0)
        elif move == CONFIRM and state.belief[d, slot] != a.UNSET:
            add(acts, a.OFFERBOOK if domain.detail >> slot & 1 else a.SELECT, d, slot, state.belief[d, slot])


@routine
def _tell(state: Record, db: Database, d: int, slots: int, acts: Record) -> None:
    for slot in range(db.domains[d].slots):
        if slots >> slot & 1:
            add(acts, a.INFORM, d, slot, max(db.cells[state.focus[d], slot], a.OTHER))
