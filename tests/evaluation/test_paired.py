import numpy as np

from dialoop.core.settings.method import EvaluationSettings
from dialoop.evaluation import paired
from dialoop.evaluation.paired import judge
from dialoop.simulators.slots.environment import OUTCOME


def arm(rng, success, turns=7, acts=1.5, precision=0.9, count=600):
    outcomes = np.zeros(count, OUTCOME)
    outcomes["success"], outcomes["turns"] = rng.random(count) < success, turns + rng.integers(-1, 2, count)
    outcomes["acts"], outcomes["told"] = outcomes["turns"] * acts, 10
    outcomes["told_wanted"] = rng.binomial(10, precision, count)
    return outcomes


def verdict(baseline, candidate):
    return judge(baseline, candidate, EvaluationSettings(), "test", 0)


def test_equal_arms_win_no_more_often_than_the_interval_allows(monkeypatch):
    monkeypatch.setattr(paired, "_RESAMPLES", 300)
    rng = np.random.default_rng(0)
    verdicts = [verdict(arm(rng, 0.7), arm(rng, 0.7)).verdict for _ in range(200)]
    assert verdicts.count("better") <= 10
    assert verdicts.count("inconclusive") >= 180


def test_a_real_gain_is_better_and_a_real_loss_worse():
    rng = np.random.default_rng(0)
    weak, strong = arm(rng, 0.6), arm(rng, 0.8)
    found = verdict(weak, strong)
    assert (found.verdict, verdict(strong, weak).verdict) == ("better", "worse")
    assert found.difference.low < 0.2 < found.difference.high


def test_success_bought_by_reciting_is_worse():
    rng = np.random.default_rng(0)
    found = verdict(arm(rng, 0.6), arm(rng, 0.99, acts=7.6, precision=0.55))
    assert found.verdict == "worse"
    assert [measure.passed for measure in found.measures] == [True, False, False]


def test_a_champion_that_fails_quickly_does_not_make_the_candidate_look_slow():
    rng = np.random.default_rng(0)
    quitter = arm(rng, 0.4)
    quitter["turns"][quitter["success"] == 0] = 1
    assert verdict(quitter, arm(rng, 1)).measures[0].passed


def test_a_perfect_score_still_has_an_interval():
    rng = np.random.default_rng(0)
    assert 0.99 < verdict(arm(rng, 0.5), arm(rng, 1)).candidate.low < 1
