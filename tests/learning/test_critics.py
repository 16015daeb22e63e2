import json

import numpy as np
import pytest
from tests.toy_bargain import toy_bank, toy_dialogues

from dialoop.agent.bargain_replay import fold
from dialoop.agent.bargain_transitions import transitions_of
from dialoop.core.settings.bargain import CriticSettings
from dialoop.evaluation.revenue import Sales, fitted_q, judge_sales
from dialoop.ingest.craigslist import read_craigslist
from dialoop.learning.critics import TERMS, Terms, learn_critic
from dialoop.tasks.bargain.menu import ACCEPT, HOLD, LOWER, MEET, SPLIT, TRIM

SMALL = CriticSettings(updates=600, hidden=32, discount=1, no_deal_penalty=0)
TRUE_VALUES = {HOLD: 0, TRIM: 0.70, LOWER: 0.89, SPLIT: 0.81, MEET: 0.62}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    (file := tmp_path_factory.mktemp("toy") / "train.json").write_text(json.dumps(toy_dialogues(300)))
    corpus = read_craigslist([file])[0]
    return transitions_of(fold(corpus), toy_bank())[0], corpus.conversations["outcome"].mean()


@pytest.mark.parametrize("learner", TERMS)
def test_each_learner_finds_the_best_price_and_not_the_commonest(toy, learner):
    critic, _ = learn_critic(toy[0], TERMS[learner], SMALL, 0)
    values = critic(toy[0].menus).detach()[0].amax(1)
    assert values.argmax() == LOWER
    if learner == "emaq":
        assert {move: float(values[move]) for move in TRUE_VALUES} == pytest.approx(TRUE_VALUES, abs=0.07)


@pytest.mark.parametrize("terms", [Terms(conservatism=1), Terms(prior_weight=1)])
def test_a_heavy_penalty_holds_the_policy_to_the_logs(toy, terms):
    critic, _ = learn_critic(toy[0], terms, SMALL.model_copy(update={"updates": 150}), 0)
    assert critic(toy[0].menus)[0].amax(1).argmax() == SPLIT


def test_fitted_q_recovers_each_policys_revenue_and_the_logs_own(toy):
    transitions, logged = toy
    for move, value in TRUE_VALUES.items():
        moves = np.where(transitions.menus.legal[:, ACCEPT], ACCEPT, move)
        assert fitted_q(transitions, moves, 0).value == pytest.approx(value, abs=0.06)
    assert fitted_q(transitions, None, 0).value == pytest.approx(logged, abs=0.02)


def test_the_gate_needs_more_revenue_and_no_broken_rule():
    revenue = np.random.default_rng(0).uniform(0.5, 0.9, (2, 3, 40)).astype(np.float32)
    none, one = np.zeros_like(revenue), np.zeros_like(revenue)
    one[0, 0, 0] = 1
    rivals = [(revenue + 0.05, none), (revenue + 0.05, one), (revenue[..., ::-1], none), (revenue - 0.05, none)]
    verdicts = [judge_sales(Sales(revenue, none, none), Sales(own, none, broken), "", 0) for own, broken in rivals]
    assert [each.verdict for each in verdicts] == ["better", "worse", "inconclusive", "worse"]
