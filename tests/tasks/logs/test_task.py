from dataclasses import replace

import numpy as np
from tests.toy_logs import ACTIONS, ASK, CHAT, CLOSING, DATE, INTENTS, MENU, PRICE, corpus_of, reading_of

from dialoop.core.settings.offline import RuleSettings
from dialoop.tasks.logs.exchanges import exchanges_of
from dialoop.tasks.logs.task import LogTask

HANDOFF = len(ACTIONS)


def states(task, dialogues):
    corpus = corpus_of(dialogues)
    exchanges = exchanges_of(corpus, reading_of(corpus), MENU)
    return task.tracker.replay(exchanges.heard, exchanges.action, exchanges.last)


def after(task, *said, reply="cold"):
    dialogue = [text for action in said for text in ("cold", ACTIONS[action])]
    return states(task, [[*dialogue, reply, "chat"]])[-1:]


def changed(task, **terms):
    return replace(task, terms=task.terms.model_copy(update=terms))


def legal(mask):
    return set(np.flatnonzero(mask[0]).tolist())


def test_a_state_depends_on_no_later_turn_and_no_other_conversation(toy_logs):
    start = ["price?", "price", "pleased", "chat"]
    one = states(toy_logs.task, [[*start, "cold", "ask"]])
    other = states(toy_logs.task, [["date?", "ask"], [*start[:3], "date", "[PHONE]", "closing"]])[1:]
    np.testing.assert_allclose(one[:2], other[:2], atol=1e-6)
    assert not np.allclose(one[2], other[2])


def test_contact_requests_and_repeats_are_capped(toy_logs):
    task = changed(toy_logs.task, rules=RuleSettings(max_contact_requests=2, max_repeats=3))
    assert legal(task.allowed(after(task, ASK, CHAT, CHAT))) == {PRICE, DATE, ASK, CHAT, CLOSING}
    assert legal(task.allowed(after(task, ASK, CHAT, CHAT, ASK, CHAT))) == {PRICE, DATE, CLOSING}
    assert ASK not in legal(task.allowed(after(task, reply="[PHONE]")))


def test_a_banned_action_is_never_allowed_and_with_nothing_left_the_bot_hands_off(toy_logs):
    actions = [action.model_copy(update={"usable": action.name == "chat"}) for action in MENU.actions]
    task = changed(toy_logs.task, menu=MENU.model_copy(update={"actions": actions}))
    assert legal(task.observe(after(task)).mask) == {CHAT}
    assert legal(task.observe(after(task, CHAT, CHAT, CHAT)).mask) == {HANDOFF}


def test_novel_input_is_handed_off_unless_that_is_switched_off(toy_logs):
    task, state = toy_logs.task, after(toy_logs.task)
    state[:, task.tracker.layout.novel] = 1
    assert legal(task.allowed(state)) == legal(task.observe(state).mask) == {HANDOFF}
    assert HANDOFF not in legal(changed(task, rules=RuleSettings(handoff=False)).allowed(state))


def test_a_policy_is_offered_no_closing_line_and_the_agents_closing_is_recognised(toy_logs):
    task = toy_logs.task
    assert legal(task.observe(states(task, [["price?", "chat"]])).mask) == {PRICE, DATE, ASK, CHAT}
    assert task.wrapping_up(states(task, [["price?", "price", "pleased", "ask", "[PHONE]", "closing"]])).tolist() == [
        0,
        0,
        1,
    ]


def test_a_stored_task_gives_the_same_states(toy_logs, tmp_path):
    toy_logs.task.write(tmp_path)
    dialogue = [[text for intent in INTENTS for text in (intent, "chat")]]
    np.testing.assert_array_equal(states(LogTask.read(tmp_path), dialogue), states(toy_logs.task, dialogue))
