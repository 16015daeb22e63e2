import numpy as np
import polars as pl
import pytest

from dialoop.core.protocols import Choice
from dialoop.core.settings.method import SimulatorSettings
from dialoop.ingest.slot_schema import load_schema
from dialoop.simulators.slots.environment import TURN_COST, SlotEnvironment
from dialoop.simulators.slots.episodes import play
from dialoop.simulators.slots.goals import count_matches, describe_goal, draw_goals, read_outlines
from dialoop.simulators.slots.gym import DialogueVectorEnv
from dialoop.simulators.slots.logs import generate_logs
from dialoop.tasks.slots import menu
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.rules import RandomPolicy, WrittenRules
from dialoop.tasks.slots.schema import BUILTIN


@pytest.fixture(scope="module", params=["ecommerce", "multiwoz"])
def ontology(request, shop):
    if request.param == "ecommerce":
        return shop
    return Ontology(load_schema(BUILTIN / "multiwoz.yaml", request.getfixturevalue("shared") / "data/multiwoz_db"))


@pytest.fixture
def world(ontology, utterance_table):
    def build(size=1000, seed=0, **given):
        settings = SimulatorSettings(**given)
        goals = draw_goals(ontology, [], settings, size, 0)
        return SlotEnvironment(ontology.db, utterance_table, goals, settings, size, seed)

    return build


class Swapping(WrittenRules):
    def __init__(self, moves, instead):
        super().__init__()
        self.moves, self.instead = moves, instead

    def decide(self, observation, memory):
        action = self.choose(observation)
        swap = np.isin(action, self.moves) & observation.mask[:, self.instead]
        return Choice(np.where(swap, self.instead, action), None, memory, None)


def success(environment, policy):
    return play(environment, policy)[0]["success"].mean()


def test_written_rules_succeed_and_a_random_policy_does_not(world):
    assert success(world(), WrittenRules()) > 0.98
    assert success(world(), RandomPolicy(0)) < 0.3


def test_a_booking_without_its_details_fails(world):
    assert success(world(), Swapping([menu.ASK_DETAILS], menu.BOOK)) < 0.8


def test_reciting_annoys_users_and_costs_precision(world):
    outcomes = play(world(patience=1), Swapping([menu.ANSWER], menu.DESCRIBE))[0]
    assert outcomes["told_wanted"].sum() / outcomes["told"].sum() < 0.7
    assert outcomes["success"].mean() < success(world(patience=1), WrittenRules()) - 0.1


def test_misunderstanding_hurts_and_reading_back_repairs_it(world):
    noisy = world(misunderstanding=0.15)
    assert success(noisy, WrittenRules()) + 0.1 < success(noisy, WrittenRules(careful=True))


def test_impatient_users_leave_sooner(world):
    turns = [play(world(patience=limit), Swapping(range(60), menu.GREET))[0]["turns"].mean() for limit in (2, 6)]
    assert turns[0] + 2 < turns[1]


def test_success_is_paid_only_at_the_end(world):
    environment, paid = world(200), 0
    observation = environment.reset()
    for _ in range(30):
        observation, reward, done, outcome = environment.step(WrittenRules().choose(observation))
        assert (reward[~done] <= -TURN_COST).all()
        assert (reward[outcome > 0] > 0.8).all()
        paid += outcome.sum()
    assert paid > 200


def test_two_policies_meet_the_same_users(world):
    openings = [play(world(50), policy, keep=50)[1][0].user for policy in (WrittenRules(), RandomPolicy(0))]
    assert openings[0].tobytes() == openings[1].tobytes()
    assert play(world(50, seed=1), WrittenRules(), keep=50)[1][0].user.tobytes() != openings[0].tobytes()


def test_a_masked_action_is_refused(world):
    environment = world(4)
    mask = environment.reset().mask
    for actions in ((~mask).argmax(1), np.full(4, len(menu.ACTIONS)), np.zeros(3, int)):
        with pytest.raises(ValueError, match="mask allows"):
            environment.step(actions)


def test_every_goal_can_be_met_and_follows_the_corpus(ontology):
    goals = draw_goals(ontology, [], SimulatorSettings(), 500, 0)
    parts = [(goal["domain"][n], goal["wanted"][n]) for goal in goals for n in range(goal["parts"])]
    assert all(count_matches(ontology.db, domain, wanted) for domain, wanted in parts)
    assert 0.1 < goals["hopeless"].sum() / len(parts) < 0.3
    example = goals[goals["parts"] == 3][0]
    outlines = read_outlines([describe_goal(example, ontology)], ontology)
    drawn = draw_goals(ontology, outlines, SimulatorSettings(), 200, 0)
    assert 0.6 < (drawn["domain"] == example["domain"]).all(1).mean() < 0.9


def test_the_gymnasium_interface(world):
    environment = DialogueVectorEnv(world(8))
    first, info = environment.reset(seed=3)
    assert environment.observation_space.contains(first)
    environment.action_space.seed(0)
    ended = 0
    for _ in range(25):
        masks = environment.action_masks()
        assert (masks == info["action_mask"]).all()
        actions = environment.action_space.sample(tuple(masks.astype(np.int8)))
        _, _, terminated, truncated, info = environment.step(actions)
        ended += terminated.sum()
        assert not truncated.any()
    assert ended >= 8
    np.testing.assert_array_equal(environment.reset(seed=3)[0], first)


def test_the_generated_logs_succeed_half_to_seven_tenths_of_the_time(shop):
    corpus = generate_logs(shop, SimulatorSettings(), 1500, 0)
    assert 0.5 < corpus.conversations["outcome"].mean() < 0.7
    assert corpus.turns["text"].str.len_chars().min() > 0
    acts = corpus.turns.select(pl.col("acts").explode().list.get(1)).to_series()
    assert set(acts) == {"general", "order", "return", "exchange", "cancellation", "product", "complaint"}
    assert corpus.turns["text"].str.contains("That is not good enough").any()
