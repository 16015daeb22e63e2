import numpy as np
import pytest
from scipy.optimize import brentq

from dialoop.evaluation.sequences import _BETS, _boundary, difference_sequence, mean_sequence, split_is_broken


def bands(tests, users, champion, gain, share=0.5, batch=200):
    random, looks = np.random.default_rng(7), np.arange(batch, users + 1, batch)
    for _ in range(tests):
        treated = random.random(users) < share
        converted = random.random(users) < champion + gain * treated
        yield difference_sequence(converted.astype(float), treated, share, looks, 0.05)


@pytest.mark.parametrize(
    ("champion", "share"),
    [(0.2, 0.5), (0.02, 0.05), (np.linspace(0.05, 0.6, 5000), 0.5)],
    ids=["even", "canary", "rising rate"],
)
def test_a_thousand_aa_tests_read_after_every_batch_keep_their_error_rate(champion, share):
    wrong = [(band.low > 0).any() or (band.high < 0).any() for band in bands(1000, 5000, champion, 0, share, 100)]
    assert np.mean(wrong) <= 0.05


def test_two_points_on_twenty_are_found_by_20000_users_an_arm():
    found = list(bands(200, 40_000, 0.2, 0.02))
    assert np.mean([(band.low > 0).any() for band in found]) >= 0.8
    assert np.mean([((band.low <= 0.02) & (band.high >= 0.02)).all() for band in found]) >= 0.95


def test_a_mean_is_covered_from_the_first_value_on():
    random, looks = np.random.default_rng(1), np.arange(1, 301)
    found = [mean_sequence(random.beta(0.3, 0.9, 300), looks, 0.05) for _ in range(200)]
    assert np.mean([((band.low <= 0.25) & (band.high >= 0.25)).all() for band in found]) >= 0.95
    assert max(band.high[-1] - band.low[-1] for band in found) < 0.2


@pytest.mark.parametrize("variation", [0.0, 3.0, 1e4, 1e7])
def test_the_boundary_is_where_the_mixture_crosses(variation):
    bets = _BETS / 2
    psi = (-np.log(1 - 2 * bets) - 2 * bets) / 4

    def excess(total):
        return np.exp(np.minimum(bets * total - psi * variation, 50)).mean() - 40

    assert _boundary(np.array([variation]), 2, 0.05)[0] == pytest.approx(brentq(excess, 0, 1e6), rel=1e-4)


def test_a_broken_split_is_flagged_and_a_sound_one_is_not():
    random, totals = np.random.default_rng(2), np.arange(1, 51) * 400

    def flagged(actual, declared):
        counts = random.binomial(400, actual, len(totals)).cumsum()
        return any(split_is_broken(count, total, declared) for count, total in zip(counts, totals, strict=True))

    assert sum(flagged(0.5, 0.5) + flagged(0.05, 0.05) for _ in range(200)) <= 1
    assert all(flagged(0.47, 0.5) and flagged(0.065, 0.05) for _ in range(50))
