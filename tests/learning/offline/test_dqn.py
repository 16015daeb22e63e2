import copy

import pytest
import torch

from dialoop.learning.offline.descent import Keeper, Schedule, descend
from dialoop.learning.offline.dqn import Batch, Objective, dqn_loss
from dialoop.pipeline.blobs import open_blobs
from dialoop.policies.values import ValuePolicy

STATES = torch.eye(2)


def learn(transitions, objective, updates=400, keeper=None):
    """A transition is (state, action, reward, discount, next state). Action 2 may never come next."""
    state, action, reward, discount, following = map(torch.tensor, zip(*transitions, strict=True))
    mask = torch.tensor([[True, True, False]] * len(state))
    data = Batch(STATES[state], action, reward, discount, STATES[following], mask)
    torch.manual_seed(0)

    def loss(online, target, rows):
        return dqn_loss(online, target, Batch(*(column[rows] for column in data)), objective)

    schedule = Schedule(updates, rate=1e-2, decay=0, averaging=0.05, check=20, precision="fp32")
    network, curve = descend(ValuePolicy(2, 3, hidden=16), loss, len(state), schedule, 0, keeper=keeper)
    return network(STATES)[0][0].detach(), curve


CHAIN = [(0, 0, 0.0, 0.9, 1), (0, 1, 0.3, 0.0, 0), (1, 0, 0.5, 0.0, 0), (1, 1, 0.1, 0.0, 0), (1, 2, 1.0, 0.0, 0)]


@pytest.mark.parametrize("objective", [Objective(double=False), Objective(), Objective(theta=0.8)])
def test_values_match_the_closed_form_and_back_up_no_masked_action(objective):
    values, _ = learn(CHAIN, objective)
    assert values[0, :2].tolist() == pytest.approx([0.9 * 0.5, 0.3], abs=0.03)


def test_cql_avoids_an_action_that_was_rare_and_lucky():
    common = [(0, 0, 1.0, 0.0, 0)] * 360 + [(0, 0, 0.0, 0.0, 0)] * 240 + [(0, 1, 0.2, 0.0, 0)] * 400
    logs = [*common, *[(0, 2, 1.0, 0.0, 0)] * 3]
    assert learn(logs, Objective())[0][0].argmax() == 2
    assert learn(logs, Objective(conservatism=0.02))[0][0].argmax() == 0


def test_double_dqn_values_the_online_choice_with_the_target_network():
    online = ValuePolicy(2, 2)
    target = copy.deepcopy(online)
    online.head.bias.data[0, 0, 1:3], target.head.bias.data[0, 0, 1:3] = torch.tensor([0, 1.0]), torch.tensor([5, 2.0])
    batch = Batch(
        STATES[:1], torch.tensor([0]), torch.zeros(1), torch.ones(1), STATES[1:], torch.ones(1, 2, dtype=bool)
    )
    objectives = (Objective(), Objective(double=False), Objective(bounds=(0, 1)))
    assert [dqn_loss(online, target, batch, objective).item() for objective in objectives] == [4, 25, 1]


def test_an_interrupted_descent_resumes_to_the_same_result(tmp_path):
    shelf, reported = open_blobs(str(tmp_path)), []

    def evict(done, _):
        if done == 60:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(CHAIN, Objective(), 100, Keeper(shelf, evict, seconds=0))
    resumed, curve = learn(CHAIN, Objective(), 100, Keeper(shelf, lambda done, _: reported.append(done)))
    undisturbed, whole_curve = learn(CHAIN, Objective(), 100)
    assert reported == [60, 80, 100]
    assert torch.equal(resumed, undisturbed)
    assert curve == whole_curve
