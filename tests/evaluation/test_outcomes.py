from datetime import timedelta

import polars as pl
from tests.traffic import NOW, ago

from dialoop.core.settings.experiment import ExperimentSettings
from dialoop.evaluation.outcomes import outcome_table, settle_outcomes

SETTINGS = ExperimentSettings(outcome_window_hours=24)


def chats(*rows):
    """Each is (conversation, user, hours ago, outcome, hours until the outcome)."""
    made = [
        {
            "conversation_id": conversation,
            "user_id": user,
            "experiment": "test-1",
            "arm": "champion",
            "started_at": ago(hours=age),
            "outcome": None if outcome is None else float(outcome),
            "outcome_at": None if outcome is None else ago(hours=age) + timedelta(hours=delay),
        }
        for conversation, user, age, outcome, delay in rows
    ]
    return pl.DataFrame(made, schema_overrides={"user_id": pl.String, "outcome": pl.Float64}, infer_schema_length=None)


def table(conversations, *columns):
    exchanges = pl.concat([conversations.select("conversation_id", handoff=False)] * 2)
    return outcome_table(conversations, exchanges, SETTINGS, NOW).select("user", *columns).rows()


def test_everyone_assigned_counts_and_only_outcomes_within_the_window():
    conversations = chats(("silent", None, 50, None, 0), ("late", None, 49, 1, 30), ("timely", None, 48, 1, 23))
    assert table(conversations, "return", "settled") == [("silent", 0, True), ("late", 0, True), ("timely", 1, True)]


def test_a_user_counts_once_from_the_first_assignment():
    conversations = chats(
        ("a", "ann", 90, 0, 1), ("b", "ann", 80, 1, 1), ("c", "ann", 30, 0, 1), ("ann", None, 70, 0, 1)
    )
    assert table(conversations, "success", "turns") == [("ann", True, 4), ("ann", False, 2)]


def test_early_good_news_is_not_settled_ahead_of_those_still_waiting():
    conversations = chats(("no", None, 5, 0, 1), ("waiting", None, 4, None, 0), ("yes", None, 3, 1, 1))
    assert table(conversations, "settled") == [("no", True), ("waiting", False), ("yes", False)]


def test_amounts_are_clipped_to_the_range():
    assert table(chats(("big", None, 50, 250, 1)), "return", "clipped") == [("big", 1, True)]


def test_learning_counts_silence_as_failure_but_not_too_soon():
    conversations = chats(("silent", None, 50, None, 0), ("late", None, 49, 1, 30), *[
        (f"young-{number}", None, 20 - number, 1 if number % 2 else None, 1) for number in range(4)
    ])  # fmt: skip
    assert settle_outcomes(conversations, SETTINGS, NOW)["outcome"].to_list() == [0, 1, None, None, None, None]


def test_a_straggler_does_not_hold_back_outcomes_that_are_reported_promptly():
    conversations = chats(
        *[(str(number), None, 9 - number / 10, None if number == 3 else 1, 0) for number in range(40)]
    )
    assert settle_outcomes(conversations, SETTINGS, NOW)["outcome"].to_list() == [1, 1, 1, 0, *[1] * 36]


def test_without_any_outcome_none_is_made_up():
    assert settle_outcomes(chats(("old", None, 50, None, 0)), SETTINGS, NOW)["outcome"].to_list() == [None]
