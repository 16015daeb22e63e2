import numpy as np
import pytest
from tests.toy_logs import ASK, BEST, CHAT, DATE, PRICE, WORST


def test_rapport_credits_the_reply_that_suited_the_opening(toy_logs):
    episodes, at = toy_logs.episodes, toy_logs.task.tracker.layout
    opening = episodes.heard.intent[episodes.first]
    for want in (PRICE, DATE):
        first = episodes.first[opening == want + 1]
        assert episodes.features[first[0], at.chances].max() < 0.02
        chances = {
            said: episodes.features[first[episodes.action[first] == said][0] + 1, at.chances][ASK]
            for said in (want, CHAT)
        }
        assert chances == pytest.approx({want: BEST, CHAT: WORST}, abs=0.07)


def test_rapport_is_the_sum_of_the_gains_of_what_was_said(toy_logs):
    episodes, at = toy_logs.episodes, toy_logs.task.tracker.layout
    first = episodes.first
    gains = episodes.features[first, at.gains.start + episodes.action[first]]
    assert not episodes.features[first, at.rapport].any()
    assert np.corrcoef(gains, episodes.features[first + 1, at.rapport.start])[0, 1] == pytest.approx(1, abs=1e-4)
