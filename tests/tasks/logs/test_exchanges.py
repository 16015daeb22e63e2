from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from tests.toy_logs import CLOSING, INTENTS, MENU, PRICE, corpus_of, reading_of, toy_corpus

from dialoop.core.records import Corpus
from dialoop.tasks.logs.episodes import episodes_of
from dialoop.tasks.logs.exchanges import exchanges_of, final_intents, usual_opener

NOON = datetime(2025, 1, 1, 12, tzinfo=UTC)
# Uses every action in mid-conversation, so that none is taken for a closing line.
ORDINARY = [["price?", "price", "cold", "chat", "cold", "date", "cold", "ask", "cold", "ask"]] * 5


def cut(corpus):
    return exchanges_of(corpus, reading_of(corpus), MENU)


def counted(corpus):
    exchanges = cut(corpus)
    return exchanges.table.filter(exchanges.counted).filter(conversation_id="00000")["text"].to_list()


@pytest.mark.parametrize(
    ("dialogue", "expected"),
    [
        (["price?", "ask", "[PHONE]", "chat", "done", "date"], ["ask"]),
        (["[PHONE]", "chat"], []),
        (["price?", "price", "cold", "HELLO", "cold", "chat"], ["price"]),
        (["chat", "price?", "price", "cold"], ["chat", "price"]),
    ],
)
def test_an_episode_ends_at_a_contact_or_a_takeover(dialogue, expected):
    assert counted(corpus_of([dialogue, *ORDINARY])) == expected


def test_a_contact_that_agents_take_early_and_talk_on_after_ends_nothing():
    assert len(counted(corpus_of([["[PHONE]", *ORDINARY[0][1:]]] * 5))) == 5


@pytest.mark.parametrize(("converted_at", "turns"), [(NOON + timedelta(minutes=4), 2), (NOON.replace(hour=0), 5)])
def test_an_episode_ends_at_the_conversion_unless_only_its_day_is_known(converted_at, turns):
    corpus = corpus_of(ORDINARY, outcome_at=[converted_at] * 5)
    timed = corpus.turns.with_columns(sent_at=NOON + pl.duration(minutes="turn"))
    assert len(counted(Corpus(corpus.conversations, timed))) == turns


@pytest.mark.parametrize("conversion", ["[PHONE]", "done"])
def test_a_planted_closing_line_gets_no_credit_whatever_the_outcomes(conversion):
    corpus = toy_corpus(400, conversion=conversion)
    exchanges = cut(corpus)
    assert np.flatnonzero(exchanges.closing).tolist() == [CLOSING]
    assert (exchanges.counted == (exchanges.action != CLOSING)).all()
    assert final_intents(exchanges) == ([] if conversion == "[PHONE]" else [INTENTS.index("done") + 1])
    for outcome in (pl.col("outcome").shuffle(1), pl.lit(None, pl.Float64)):
        other = cut(Corpus(corpus.conversations.with_columns(outcome=outcome), corpus.turns))
        assert (other.counted == exchanges.counted).all()


def test_a_closing_line_is_found_before_a_farewell():
    closed = ["price?", "ask", "done", "closing", "done", "chat"]
    corpus = corpus_of([closed] * 40 + ORDINARY)
    assert counted(corpus) == ["ask"]


def test_the_only_reply_of_a_conversation_is_no_closing_line():
    assert counted(corpus_of([["price?", "price"]] * 20)) == ["price"]


def test_episodes_leave_out_unknown_outcomes_and_scale_amounts():
    exchanges = cut(corpus_of(ORDINARY, outcome=[-10.0, None, 0.0, 30.0, None]))
    episodes = episodes_of(exchanges, np.zeros((len(exchanges.action), 1), np.float32), "train")
    assert (episodes.floor + episodes.span * episodes.outcome[episodes.last]).tolist() == [-10, 0, 30]
    assert not episodes.outcome[~episodes.last].any()
    assert episodes.abandoned[episodes.last].tolist() == [True, False, False]


def test_agents_who_always_speak_first_have_an_opener():
    assert usual_opener(cut(corpus_of(ORDINARY))) is None
    assert usual_opener(cut(corpus_of([dialogue[1:] for dialogue in ORDINARY]))) == PRICE


def test_a_last_word_that_the_catalogue_says_is_no_closing_line_keeps_its_credit():
    corpus = corpus_of([["price?", "price", "pleased", "date"]] * 20)
    assert counted(corpus) == ["price"]
    actions = [action.model_copy(update={"closing": False}) for action in MENU.actions]
    assert exchanges_of(corpus, reading_of(corpus), MENU.model_copy(update={"actions": actions})).counted.all()
