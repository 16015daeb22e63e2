import numpy as np
import pytest

from dialoop.core.dialogue import Message
from dialoop.core.errors import InputError


@pytest.fixture(scope="module")
def guide(town, slot_agent):
    return slot_agent(town.schema)


def talk(agent, *turns):
    """The acts of each reply. A turn is a list of 'intent|domain|slot|value'."""
    memory, replies = None, []
    for turn in turns:
        (weighed,) = agent.consider([memory], [Message(acts=[tuple(act.split("|")) for act in turn])])
        reply = agent.say(weighed, weighed.action)
        memory = reply.memory
        replies.append(["|".join(act) for act in reply.acts])
    return replies


def test_a_failed_search_a_fall_back_a_question_and_a_booking(guide):
    assert talk(
        guide,
        ["inform|hotel|type|guest house", "inform|hotel|price range|moderate", "inform|hotel|area|center"],
        ["inform|hotel|area|south"],
        ["request|hotel|address|"],
        ["inform|hotel|book people|7", "inform|hotel|book day|Friday"],
        ["inform|hotel|book stay|4"],
        ["bye|general||"],
    ) == [
        ["nooffer|hotel||"],
        ["recommend|hotel|name|aylesbray lodge guest house"],
        ["inform|hotel|address|5 mowbray road"],
        ["request|hotel|book stay|"],
        ["book|hotel||", "inform|hotel|ref|00000010"],
        ["bye|general||"],
    ]


def test_an_answer_is_given_again_when_a_later_constraint_changes_the_row(guide):
    route = ["inform|train|departure|cambridge", "inform|train|destination|ely"]
    first, second = talk(
        guide, [*route, "request|train|leave at|"], ["inform|train|day|friday", "inform|train|leave at|5 pm"]
    )
    assert first == ["inform|train|leave at|05:50", "request|train|day|"]
    assert second == ["inform|train|leave at|17:50"]


def test_a_reference_takes_the_value_of_the_row_offered_elsewhere(guide):
    replies = talk(
        guide,
        ["inform|hotel|name|the acorn guest house"],
        ["inform|restaurant|area|same area as the hotel", "request|restaurant|area|"],
    )
    assert "inform|restaurant|area|north" in replies[1]


@pytest.mark.parametrize(
    "given", [[], [("inform", "order", "order id", "dontcare")], [("inform", "order", "order id", "A0")]]
)
def test_no_action_reveals_an_order_that_the_user_has_not_named(shop, slot_agent, given):
    agent = slot_agent(shop.schema)
    (weighed,) = agent.consider([None], [Message(acts=[*given, ("request", "order", "tracking number", "")])])
    stored = {cell for row in shop.schema.domains["order"].rows for cell in row.values()}
    said = [act for action in range(len(agent.actions)) for act in agent.say(weighed, action).acts]
    assert said
    assert not stored & {value for *_, value in said}


def test_acts_outside_the_schema_are_passed_over(shop, slot_agent):
    agent, known = slot_agent(shop.schema), ("inform", "order", "order id", "a1001")
    strange = [("dance", "order", "", ""), ("inform", "moon", "size", "big"), ("inform", "order", "NotBook", "none")]
    plain, noisy = agent.consider([None, None], [Message(acts=[known]), Message(acts=[known, *strange])])
    np.testing.assert_array_equal(plain.state.features, noisy.state.features)


def test_too_many_acts_are_refused_and_text_is_redacted(shop, slot_agent):
    agent = slot_agent(shop.schema)
    with pytest.raises(InputError, match="at most 48 acts"):
        agent.consider([None], [Message(acts=[("bye", "general", "", "")] * 49)])
    (weighed,) = agent.consider([None], [Message(text="write to kim@example.com")])
    assert "kim@" not in weighed.heard.text
    known, free = ("inform", "order", "order id", "A1001"), ("inform", "order", "contact", "kim@example.com")
    assert agent.consider([None], [Message(acts=[known, free])])[0].heard.acts == [known, (*free[:3], "[EMAIL]")]
    misplaced = [("inform", "x", "kim@example.com", ""), ("inform", "order", "kim@example.com", "")]
    assert "kim@" not in repr(agent.consider([None], [Message(acts=misplaced)])[0].heard)
    assert weighed.captured == {"email": "kim@example.com"}
