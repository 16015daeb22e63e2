import numpy as np
import pytest
from tests.toy_logs import BEST, BEST_REPLIES, WORST, WORST_REPLIES, Scripted

from dialoop.learning.offline.behaviour import learn_customers
from dialoop.learning.offline.descent import folds
from dialoop.simulators.customer import LearnedCustomers, Phrasebook


@pytest.fixture(scope="module")
def customers(toy_logs, tmp_path_factory):
    episodes, folder = toy_logs.episodes, tmp_path_factory.mktemp("customers")
    model = learn_customers(toy_logs.task, episodes, folds(episodes.dialogue, 2), 0)
    Phrasebook.of(episodes).write(folder)
    return LearnedCustomers(toy_logs.task, model, Phrasebook.read(folder), 500, 0)


@pytest.mark.parametrize(("replies", "truth"), [(BEST_REPLIES, BEST), (WORST_REPLIES, WORST)])
def test_a_policy_earns_in_the_model_what_it_would_in_truth(toy_logs, customers, replies, truth):
    policy, observation, won, ended = Scripted(toy_logs.task, replies), customers.reset(), 0, 0
    for _ in range(2):
        observation, _, done, success = customers.step(policy.decide(observation, None).action)
        won, ended = won + success.sum(), ended + done.sum()
    assert won / ended == pytest.approx(truth, abs=0.08)


def test_its_states_are_those_of_log_replay(toy_logs, customers):
    policy, logged = Scripted(toy_logs.task, BEST_REPLIES), np.unique(toy_logs.features.round(5), axis=0)
    opening = customers.reset()
    for observation in (opening, customers.step(policy.decide(opening, None).action).observation):
        gaps = np.abs(observation.features[:, None] - logged).max(2).min(1)
        assert np.mean(gaps < 1e-4) > 0.95  # the model keeps a little chance for replies that the logs never show
