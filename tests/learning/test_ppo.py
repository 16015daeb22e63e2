import numpy as np
import pytest
import torch

from dialoop.core.protocols import Observation, Spaces, Transition
from dialoop.core.trajectories import Trajectories
from dialoop.learning import training
from dialoop.learning.imitation import imitate
from dialoop.learning.ppo import PPO, Critic, PPOSettings
from dialoop.learning.returns import lambda_returns
from dialoop.learning.training import Stretch, train_round
from dialoop.policies import hierarchical
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.flat import FlatPolicy, pick
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.skills import SkillModel

KEY = np.array([2, 0, 1, 2])


class Lock:
    """Four right actions in a row pay 1; a wrong one ends the dialogue. Action 3 is always masked."""

    spaces = Spaces(4, 4, 4)

    def __init__(self, size, seed):
        self.place = np.zeros(size, int)

    def reset(self):
        return Observation(
            np.eye(4, dtype=np.float32)[self.place], np.tile([True, True, True, False], (len(self.place), 1))
        )

    def step(self, actions):
        assert (actions != 3).all()
        right = actions == KEY[self.place]
        won = (right & (self.place == 3)).astype(np.float32)
        done = ~right | (won > 0)
        self.place = np.where(done, 0, self.place + 1)
        return Transition(self.reset(), won, done, won)


def halves():
    """Two skills: the first two places of the lock, and the last two."""
    skills = SkillModel(4, ["early", "late"], [(0, 1), (1, 1)])
    for weight in skills.parameters():
        weight.data.zero_()
    skills.layers[0].weight.data[:2] = torch.tensor([[1.0, 1, 0, 0], [0, 0, 1, 1]])
    skills.layers[2].weight.data[:, :2] = 8 * torch.eye(2)
    skills.centres.copy_(skills.layers[0].weight[:2].detach() / 2)
    return skills


def learner(levels, bf16=False):
    torch.manual_seed(0)
    policy = FlatPolicy(4, 4, hidden=32)
    if levels == 2:
        policy = HierarchicalPolicy.over(halves(), ForwardModel(4, 4), policy)
    settings = PPOSettings(environments=64, turns=8, minibatch=256, learning_rate=5e-3, gamma=0.9, bf16=bf16)
    return PPO(policy, Critic(policy), settings)


@pytest.mark.parametrize(("levels", "bf16"), [(1, False), (2, False), (2, True)])
def test_ppo_opens_the_lock_and_learns_its_values(levels, bf16):
    ppo = learner(levels, bf16)
    trained = train_round(ppo, Lock, Stretch(0, 25_000, 25_000), seed=0)
    success = [y for _, y in trained.curves["success while exploring"]]
    assert success[0] < 0.1 < 0.95 < success[-1]
    np.testing.assert_allclose(ppo.critic(torch.eye(4), None, None)[0].detach(), 0.9 ** np.arange(3, -1, -1), atol=0.06)
    explored = trained.explored
    assert explored.last[-1]
    assert (explored.features[np.roll(explored.last, 1), 0] == 1).all()  # every dialogue is there from its start


def test_an_options_return_is_discounted_by_its_duration():
    reward, following = torch.tensor([[1.0], [2], [3], [4]]), torch.tensor([[10.0], [20], [30], [40]])
    carry = torch.tensor([[1.0], [1], [0], [0]])  # one option lasts three turns, and the next one
    returns = lambda_returns(reward, torch.zeros(4, 1, dtype=torch.bool), following, 0.9, carry)
    assert returns[0].item() == pytest.approx(1 + 0.9 * 2 + 0.9**2 * 3 + 0.9**3 * 30)
    assert returns[3].item() == pytest.approx(4 + 0.9 * 40)


def test_a_return_stops_at_the_end_of_a_dialogue():
    done = torch.tensor([[False], [True], [False]])
    returns = lambda_returns(torch.ones(3, 1), done, torch.full((3, 1), 10.0), 0.9, 0.5)
    assert returns[:, 0].tolist() == pytest.approx([1 + 0.9 * (0.5 * 10 + 0.5 * 1), 1, 1 + 0.9 * 10])


def test_an_option_starts_in_its_source_and_ends_on_a_shift_or_a_drop_in_novelty():
    policy = learner(2).policy
    for weight in policy.curiosity.parameters():
        weight.data.zero_()  # it expects zeros, so novelty is a state's squared length

    def follow(*states):
        memory, seen = torch.zeros(1, policy.memory_size), []
        for state in states:
            memory = policy.act(torch.tensor([state]), torch.ones(1, 4, dtype=torch.bool), memory, explore=True).memory
            seen.append((int(memory[0, hierarchical.OPTION]), int(memory[0, hierarchical.AGE])))
        return seen

    assert follow([1.0, 0, 0, 0], [0.0, 1, 0, 0], [0.0, 0, 1, 0], [0.0, 0, 0, 1]) == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert follow([1.0, 0, 0, 0], [0.0, 2, 0, 0], [0.0, 1, 0, 0]) == [(0, 1), (0, 2), (0, 1)]


def test_draws_follow_the_softmax_and_never_a_masked_action():
    torch.manual_seed(0)
    logits = torch.tensor([-1e9, 0.0, -1e9, np.log(3), -1e9]).repeat(40_000, 1)
    assert (pick(logits, explore=True).bincount(minlength=5) / 40_000).tolist() == pytest.approx(
        [0, 0.25, 0, 0.75, 0], abs=0.01
    )


class Shelf(dict):
    put = dict.__setitem__

    def __bool__(self):
        return True


def test_a_round_that_is_killed_resumes_to_the_same_weights(monkeypatch):
    monkeypatch.setattr(training, "_LEG_TURNS", 2000)
    stretch, whole, shelf = Stretch(0, 6000, 6000), learner(2), Shelf()
    expected = train_round(whole, Lock, stretch, 0)

    def die(played):
        if played > 3000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_round(learner(2), Lock, stretch, 0, shelf, die)
    resumed, seen = learner(2), []
    found = train_round(resumed, Lock, stretch, 0, shelf, seen.append)
    assert seen[0] > 2000
    assert found.curves == expected.curves
    np.testing.assert_array_equal(found.explored.action, expected.explored.action)
    torch.testing.assert_close(resumed.policy.state_dict(), whole.policy.state_dict(), rtol=0, atol=0)


def test_imitation_finds_the_usual_action_and_passes_over_unknown_ones():
    rng = np.random.default_rng(0)
    place = rng.integers(4, size=2000)
    action = np.where(rng.random(2000) < 0.6, KEY[place], rng.integers(-1, 3, size=2000))
    rows = Trajectories(
        np.eye(4, dtype=np.float32)[place], np.ones((2000, 4), bool), action, np.zeros(2000), place == 3
    )
    policy = imitate(rows.take(slice(1500)), rows.take(slice(1500, None)), Lock.spaces, 0)
    choice = policy.decide(
        Observation(np.eye(4, dtype=np.float32), np.ones((4, 4), bool)), np.zeros((4, 0), np.float32)
    )
    np.testing.assert_array_equal(choice.action, KEY)
