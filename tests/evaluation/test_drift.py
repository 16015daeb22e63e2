import numpy as np
import polars as pl
from tests.traffic import ago

from dialoop.core.records import Corpus
from dialoop.evaluation.drift import drift_findings

USUAL = ["where is my order", "I want to return these shoes", "is this in stock", "cancel it please"]
NEW = ["the app crashes", "无法登录"]


def corpus(texts, source):
    conversations = [
        {"conversation_id": f"{source}{n}", "source": source, "started_at": ago(minutes=9999 - n), "model_version": "2"}
        for n in range(len(texts))
    ]
    turns = [
        {"conversation_id": f"{source}{n}", "turn": 0, "speaker": "user", "text": text} for n, text in enumerate(texts)
    ]
    return Corpus.from_rows(conversations, turns)


def drifted(texts, skills):
    logs = corpus(np.random.default_rng(0).choice(USUAL, 500).tolist(), "csv")
    served = corpus(texts, "served")
    used = pl.DataFrame({"conversation_id": [f"served{n}" for n in range(len(texts))], "skill": skills})
    (table,) = drift_findings(served, used, logs).tables
    assert {"opening words", "message words", "skill use"} <= {row[0] for row in table.rows}
    return {row[0] for row in table.rows if row[3] == "DRIFT"}


def draw(seed, *choices):
    random = np.random.default_rng(seed)
    return [one for some in choices for one in random.choice(some, 300).tolist()]


def test_steady_traffic_raises_no_alarm():
    assert not any(drifted(draw(seed, USUAL, USUAL), draw(seed + 9, [*"abc"], [*"abc"])) for seed in range(1, 6))


def test_a_new_topic_is_drift_in_inputs_only():
    found = drifted(draw(1, USUAL, USUAL + NEW * 2), draw(2, [*"abc"], [*"abc"]))
    assert {"opening words", "message words"} <= found
    assert "skill use" not in found


def test_a_change_in_skill_use_is_drift():
    assert drifted(draw(1, USUAL, USUAL), draw(2, [*"abc"], [*"abccc"])) == {"skill use"}


def test_too_little_traffic_is_not_judged():
    served = corpus(NEW * 5, "served")
    skills = served.turns.select("conversation_id", skill=pl.lit("a"))
    assert drift_findings(served, skills, corpus(USUAL * 50, "csv")).tables == []


def test_messages_without_text_have_no_length_to_drift_in():
    served = corpus([""] * 200, "served")
    skills = served.turns.select("conversation_id", skill=pl.lit("a"))
    (table,) = drift_findings(served, skills, corpus(USUAL * 50, "csv")).tables
    assert [(row[0], row[3]) for row in table.rows] == [("skill use", "steady")]
