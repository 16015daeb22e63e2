import numpy as np
import polars as pl
import pytest
from tests.toy_logs import BEST, BEST_REPLIES, CHAT, UNIFORM, WORST, WORST_REPLIES, Scripted, Toy, toy_corpus

from dialoop.core.verdict import Interval
from dialoop.evaluation.offpolicy import fitted_q
from dialoop.evaluation.offpolicy.estimates import Estimate
from dialoop.evaluation.offpolicy.judgement import judge
from dialoop.evaluation.offpolicy.picking import pick
from dialoop.evaluation.offpolicy.sample import contender, outsider


def player(sample, replies):
    return contender(sample, Scripted(sample.task, replies))


def table(findings, title):
    (found,) = (table for table in findings.tables if table.title == title)
    return pl.DataFrame(found.rows, found.columns, orient="row")


@pytest.fixture(scope="module")
def judged(toy_logs):
    sample = toy_logs.sample()
    return judge(sample, player(sample, BEST_REPLIES), None, 0)


def test_every_estimator_finds_the_closed_form(judged):
    verdict, findings = judged
    estimates = table(findings, "Off-policy estimates")
    assert estimates["reliability check"].to_list() == ["passes"] * 3
    assert estimates["value"].to_list() == pytest.approx([BEST] * 3, abs=0.12)
    assert estimates["effective sample size"][2] == pytest.approx(2400 / 16, rel=0.2)
    assert (verdict.verdict, verdict.candidate.low) == ("better", estimates["low"].min())
    assert verdict.candidate.low < BEST < verdict.candidate.high
    assert verdict.baseline.low < UNIFORM < verdict.baseline.high


def test_the_findings_show_segments_differences_and_the_assumption(judged):
    verdict, findings = judged
    assert table(findings, "By segment")["segment"].sort().to_list() == ["all", "north", "south"]
    assert set(table(findings, "Where the candidate differs from the agents")["the candidate"]) == {
        "price",
        "date",
        "ask",
    }
    assert findings.dialogues
    assert "assumes" in findings.notes[0]
    turns = {measure.name: measure for measure in verdict.measures}["turns"]
    assert (turns.baseline.value, turns.candidate.value) == pytest.approx((2, 2), abs=0.05)


def test_a_known_shortfall_widens_the_bound_on_its_own_side():
    level, short = (Estimate("", 0.5, np.full(3, 0.5), shortfall=shortfall) for shortfall in (0, 0.1))
    assert short.interval() == Interval(value=0.5, low=0.5, high=0.6)
    assert level.minus(short).interval() == Interval(value=0, low=-0.1, high=0)


def test_doubly_robust_is_right_however_wrong_the_fitted_values(toy_logs):
    sample = toy_logs.sample()
    weights = fitted_q.importance(sample, player(sample, BEST_REPLIES).choices)
    wrong = fitted_q.FittedQ(*np.full((2, 1, len(weights)), 0.5, np.float32))
    assert fitted_q.doubly_robust(sample, wrong, weights).mean() == pytest.approx(BEST, abs=0.1)


def test_a_champion_with_its_own_tracker_is_estimated_and_can_win(toy_logs):
    sample, actions = toy_logs.sample(replicates=6), np.arange(toy_logs.task.spaces.actions)
    champion = outsider(
        sample, Scripted(sample.task, BEST_REPLIES), sample.task, sample.episodes.heard, actions, actions
    )
    verdict, _ = judge(sample, player(sample, WORST_REPLIES), champion, 0)
    assert verdict.verdict == "worse"
    assert (verdict.baseline.value, verdict.candidate.value) == pytest.approx((BEST, WORST), abs=0.1)


def test_shuffled_outcomes_are_inconclusive_with_the_size_of_a_live_test(toy_logs):
    conversations = toy_logs.conversations.with_columns(pl.col("outcome").shuffle(0))
    turns = toy_logs.exchanges.table.update(conversations.select("conversation_id", "outcome"), on="conversation_id")
    exchanges = type(toy_logs.exchanges)(**vars(toy_logs.exchanges) | {"table": turns})
    sample = toy_logs._replace(exchanges=exchanges, conversations=conversations).sample(replicates=6)
    verdict, _ = judge(sample, player(sample, BEST_REPLIES), None, 0)
    assert verdict.verdict == "inconclusive"
    assert "users an arm" in verdict.reason


def test_a_deterministic_bot_s_logs_vouch_for_no_other_policy():
    sample = Toy.of(toy_corpus(600, exploration=0)).sample(replicates=6)
    verdict, _ = judge(sample, player(sample, BEST_REPLIES), None, 0)
    assert (verdict.verdict, verdict.candidate.low, verdict.candidate.high) == ("inconclusive", 0, 1)
    assert "serving.exploration" in verdict.reason


@pytest.mark.parametrize("size", [4, 40])
def test_too_few_conversations_are_inconclusive(size):
    sample = Toy.of(toy_corpus(size)).sample()
    verdict, _ = judge(sample, player(sample, (CHAT,) * 4), None, 0)
    assert (verdict.verdict, verdict.candidate.low) == ("inconclusive", 0)
    assert "of 100 needed" in verdict.reason


def test_picking_leaves_the_first_learner_only_for_a_clear_lead(toy_logs):
    sample = toy_logs.sample("validation", 6)
    players = {"poor": WORST_REPLIES, "good": BEST_REPLIES, "as good": BEST_REPLIES}
    assert pick(sample, {name: player(sample, replies) for name, replies in players.items()}, 0)[0] == "good"
