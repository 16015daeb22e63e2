from dataclasses import replace

import polars as pl
import pytest
from tests.toy_logs import ASK, CHAT, DATE, MENU, PRICE, Toy, corpus_of, says, toy_corpus

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.core.settings.offline import OfflineSettings
from dialoop.learning.offline.qlearners import learn_values, task_for
from dialoop.policies.network import Network, load_network

SETTINGS = OfflineSettings(updates=250)


@pytest.mark.parametrize("learner", ["cql", "supported_double_dqn", "dqn"])
def test_a_learner_finds_the_best_policy_and_is_stored_whole(toy_logs, learner, tmp_path):
    learn_values(learner, toy_logs.task, toy_logs.episodes, SETTINGS, 0)[0].save(tmp_path)
    assert says(toy_logs, load_network(tmp_path, Network)) == (PRICE, DATE, ASK)


def test_a_cost_makes_an_action_not_worth_it(toy_logs):
    actions = [action.model_copy(update={"cost": float(action.name == "price")}) for action in MENU.actions]
    terms = toy_logs.task.terms.model_copy(update={"menu": MENU.model_copy(update={"actions": actions})})
    policy, _ = learn_values("cql", replace(toy_logs.task, terms=terms), toy_logs.episodes, SETTINGS, 0)
    to_price, to_date, _ = says(toy_logs, policy)
    assert (to_price != PRICE, to_date) == (True, DATE)


def test_a_deterministic_bot_gives_no_support_to_other_actions_except_for_the_published_learners():
    toy = Toy.of(toy_corpus(600, exploration=0))
    opening = toy.features[:1]
    assert task_for("supported_dqn", toy.task).observe(opening).mask[0].nonzero()[0].tolist() == [CHAT]
    assert task_for("dqn", toy.task).observe(opening).mask[0, [PRICE, DATE, ASK, CHAT]].all()


def test_a_deterministic_bot_with_logged_exploration_is_improved_on():
    corpus = toy_corpus(6000, exploration=0.2)
    scripted = pl.col("text") == pl.when(turn=1).then(pl.lit("chat")).otherwise(pl.lit("ask"))
    logged = pl.when(pl.col("turn").is_in([1, 3])).then(0.05 + 0.8 * scripted)
    toy = Toy.of(Corpus(corpus.conversations, corpus.turns.with_columns(propensity=logged)))
    policy, _ = learn_values("cql", toy.task, toy.episodes, OfflineSettings(), 0)
    assert says(toy, policy) == (PRICE, DATE, ASK)
    assert sorted(set(toy.sample().propensity.tolist())) == pytest.approx([0.05, 0.85])


def test_the_tracker_needs_no_outcomes_and_a_learner_says_that_it_does():
    toy = Toy.of(corpus_of([["price?", "price", "cold", "ask"]] * 3))
    assert len(toy.features) == 6
    with pytest.raises(InputError, match="--until skills"):
        _ = toy.episodes
