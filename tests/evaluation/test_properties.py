import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoop.core.settings.method import EvaluationSettings
from dialoop.evaluation.paired import judge
from dialoop.evaluation.sequences import difference_sequence
from dialoop.simulators.slots.environment import OUTCOME

USERS = st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1, max_size=200)
DIALOGUE = st.tuples(st.booleans(), st.integers(1, 20), st.integers(1, 40), st.integers(3, 9), st.integers(0, 3))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(USERS, st.floats(0.01, 0.99))
def test_a_sequence_is_ordered_mirrors_with_its_arms_and_never_looks_ahead(users, share):
    values, treated = map(np.array, zip(*users, strict=True))
    looks = np.arange(1, len(users) + 1)
    band = difference_sequence(values, treated, share, looks, 0.05)
    assert ((band.low >= -1) & (band.low <= band.value) & (band.value <= band.high) & (band.high <= 1)).all()
    assert difference_sequence(values, ~treated, 1 - share, looks, 0.05).low == pytest.approx(-band.high, abs=1e-6)
    half = len(users) // 2 + 1
    early = difference_sequence(values[:half], treated[:half], share, looks[:half], 0.05)
    assert early.low == pytest.approx(band.low[:half])


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.tuples(DIALOGUE, DIALOGUE), min_size=1, max_size=30))
def test_no_arm_beats_itself_and_two_arms_never_beat_each_other(pairs):
    one, other = (np.array(list(arm), OUTCOME) for arm in zip(*pairs, strict=True))
    same, forth, back = (judge(*arms, EvaluationSettings(), "", 0) for arms in ((one, one), (one, other), (other, one)))
    assert same.verdict == "inconclusive"
    assert forth.difference.low == pytest.approx(-back.difference.high)
    assert forth.verdict != "better" or back.verdict == "worse"
