"""The simulator, log replay and the server must see one dialogue in the same way."""

import numpy as np
import polars as pl
import pytest

from dialoop.agent.slots_replay import fold
from dialoop.core.dialogue import Message
from dialoop.core.records import Corpus
from dialoop.core.settings.method import SimulatorSettings
from dialoop.ingest.slot_schema import load_schema
from dialoop.simulators.slots.environment import SlotEnvironment
from dialoop.simulators.slots.episodes import play
from dialoop.simulators.slots.goals import draw_goals
from dialoop.simulators.slots.logs import NoisyAgent
from dialoop.tasks.slots.features import embed
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import BUILTIN

COUNT = 150


@pytest.fixture(scope="module", params=["ecommerce", "multiwoz"])
def ontology(request, shop):
    if request.param == "ecommerce":
        return shop
    return Ontology(load_schema(BUILTIN / "multiwoz.yaml", request.getfixturevalue("shared") / "data/multiwoz_db"))


@pytest.fixture(scope="module")
def dialogues(ontology, utterance_table):
    """For each simulated dialogue, its turns: (the user's acts, the features, the action, the agent's acts)."""
    settings = SimulatorSettings(misunderstanding=0.1)
    goals = draw_goals(ontology, [], settings, COUNT, 1)
    environment = SlotEnvironment(ontology.db, utterance_table, goals, settings, COUNT, 1)
    outcomes, exchanges = play(environment, NoisyAgent(1), keep=COUNT)
    return [
        [
            (ontology.decode(turn.user[row]), turn.features[row], turn.action[row], ontology.decode(turn.agent[row]))
            for turn in exchanges[: int(outcomes["turns"][row])]
        ]
        for row in range(COUNT)
    ]


def as_turns(dialogues):
    rows = [
        {"conversation_id": f"{name:04}", "turn": 2 * number + side, "speaker": speaker, "acts": [*map(list, acts)]}
        for name, dialogue in enumerate(dialogues)
        for number, (heard, _, _, said) in enumerate(dialogue)
        for side, (speaker, acts) in enumerate((("user", heard), ("agent", said)))
    ]
    return Corpus.from_rows([], rows).turns


def test_log_replay_gives_the_simulators_features(dialogues, ontology, utterance_table):
    before = fold(as_turns(dialogues), ontology).before
    simulated = [features for dialogue in dialogues for _, features, _, _ in dialogue]
    np.testing.assert_array_equal(embed(before.tracked, before.keys, utterance_table), simulated)


def test_the_server_gives_the_simulators_features_and_acts(dialogues, ontology, utterance_table, slot_agent):
    agent = slot_agent(ontology.schema)
    for dialogue in dialogues:
        memory = None
        for heard, features, action, said in dialogue:
            (weighed,) = agent.consider([memory], [Message(acts=heard)])
            served = embed(weighed.state.features[None], weighed.state.utterances[None], utterance_table)
            np.testing.assert_array_equal(served[0], features)
            reply = agent.say(weighed, action)
            assert reply.acts == said
            assert reply.text
            memory = reply.memory


def test_a_later_turn_changes_no_earlier_state(dialogues, ontology):
    turns = as_turns(dialogues)
    late = pl.col("turn") >= 6
    altered = turns.with_columns(acts=pl.when(late).then(pl.col("acts").shift(-8)).otherwise("acts"))
    early = turns.filter(pl.col("speaker") == "agent").select(~late).to_series().to_numpy()
    original, changed = fold(turns, ontology), fold(altered, ontology)
    for one, other in zip((*original.before, *original.after), (*changed.before, *changed.after), strict=True):
        np.testing.assert_array_equal(one[early], other[early])
        assert (one[~early] != other[~early]).any()


def gist(acts):
    """Labels do not tell these intents apart, and pass over values and the number of choices."""
    alike = {"greet": "reqmore", "recommend": "inform", "select": "inform"}
    return {(alike.get(intent, intent), domain, slot) for intent, domain, slot, _ in acts if slot != "choice"}


def test_a_logged_reply_is_labelled_with_an_action_that_says_the_same(dialogues, ontology, slot_agent):
    labels, agent = iter(fold(as_turns(dialogues), ontology).action), slot_agent(ontology.schema)
    for dialogue in dialogues:
        memory = None
        for heard, _, action, said in dialogue:
            (weighed,) = agent.consider([memory], [Message(acts=heard)])
            assert gist(agent.say(weighed, next(labels)).acts) == gist(said)
            memory = agent.say(weighed, action).memory
