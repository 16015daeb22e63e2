"""Whatever a user says, the state stays in range and every legal reply is true of the database."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoop.tasks.slots import acts as a
from dialoop.tasks.slots.batch import View, listen, look, overhear, phrase
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.tracker import BLANK

TOWNS, TIMES = ("ash", "elm", "oak", "yew"), ("08:00", "09:30", "12:00", "17:45")
ONLY = np.zeros(1, np.int64)
RANDOM = np.random.default_rng(0)
ROWS = [
    {"bus": f"b{number}", "price": str(number % 7)}
    | {
        name: str(RANDOM.choice(values))
        for name, values in (("from", TOWNS), ("to", TOWNS), ("via", TOWNS), ("leave", TIMES), ("arrive", TIMES))
        if RANDOM.random() < 0.9
    }
    for number in range(200)
]
SLOTS = {
    "bus": {"roles": ["attribute"]},
    "price": {"roles": ["attribute"]},
    **{name: {"roles": ["search"]} for name in ("from", "to", "via")},
    "leave": {"roles": ["search", "attribute"], "time": "from"},
    "arrive": {"roles": ["search", "attribute"], "time": "until"},
}
CONSTRAINTS = st.one_of(
    st.tuples(st.sampled_from(["from", "to", "via"]), st.sampled_from([*TOWNS, "dontcare", "nowhere"])),
    st.tuples(st.sampled_from(["leave", "arrive"]), st.sampled_from([*TIMES, "10:00", "dontcare"])),
)
ANY_ACT = st.one_of(
    CONSTRAINTS.map(lambda pair: ("inform", "bus", *pair)),
    st.tuples(
        st.sampled_from(a.INTENTS),
        st.sampled_from(["bus", "general", "boat"]),
        st.sampled_from([*SLOTS, "", "ref", "choice", "colour"]),
        st.sampled_from(["", "b3", "same to as the bus", "47:59"]) | st.text(max_size=5),
    ),
)


@pytest.fixture(scope="module")
def buses():
    return Ontology(Schema.model_validate({"domains": {"bus": {"key": "bus", "slots": SLOTS, "rows": ROWS}}}))


def meets(row, slot, value):
    if value == "dontcare" or slot not in row:
        return value == "dontcare"
    return {"leave": row[slot] >= value, "arrive": row[slot] <= value}.get(slot, row[slot] == value)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(CONSTRAINTS, min_size=1, max_size=7))
def test_the_search_finds_what_a_scan_of_the_rows_finds(buses, constraints):
    state = BLANK.copy()
    for constraint in constraints:
        listen(state, ONLY, buses.encode([[("inform", "bus", *constraint)]]), buses.db)
    matching = [number for number, row in enumerate(ROWS) if all(meets(row, *c) for c in dict(constraints).items())]
    assert state["matches"][0, 0] == len(matching)
    assert state["focus"][0, 0] in (matching or [-1])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.lists(ANY_ACT, max_size=4), st.integers(0, 99)), max_size=8))
def test_any_acts_leave_bounded_features_and_only_true_replies(buses, turns):
    state, view, reply = BLANK.copy(), View.empty(1), np.zeros(1, a.ACTS)
    for acts, choice in turns:
        listen(state, ONLY, buses.encode([acts]), buses.db)
        look(state, ONLY, buses.db, view)
        assert 0 <= view.tracked.min() <= view.tracked.max() <= 1
        legal = np.flatnonzero(view.mask[0])
        phrase(state, ONLY, legal[[choice % len(legal)]], buses.db, reply)
        assert reply["count"][0] > 0
        for intent, _, slot, value in buses.decode(reply[0]):
            if intent in ("inform", "recommend") and slot in SLOTS:
                assert value == ROWS[state["focus"][0, 0]].get(slot, "unknown")
        overhear(state, ONLY, reply, buses.db)
