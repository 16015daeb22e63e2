import json

import numpy as np
import pytest

from dialoop.core.settings.method import SimulatorSettings
from dialoop.simulators.slots.environment import SlotEnvironment
from dialoop.simulators.slots.episodes import play
from dialoop.simulators.slots.goals import draw_goals
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.generation.patterns import Pattern
from dialoop.tasks.slots.generation.voice import PHRASEBOOK, Voice, faithful
from dialoop.tasks.slots.rules import RandomPolicy
from dialoop.tasks.slots.wording import word

ANSWER = [("inform", "hotel", "phone", "01223353888"), ("inform", "hotel", "postcode", "cb41da")]
TIMES = [("inform", "train", "arrive by", "05:51"), ("inform", "train", "leave at", "05:00")]


@pytest.fixture(scope="module")
def listening(town):
    return Listening(town)


@pytest.mark.parametrize("task", ["shop", "town"])
def test_every_template_is_heard_as_its_acts(task, request, utterance_table):
    ontology, settings = request.getfixturevalue(task), SimulatorSettings(patience=50)
    goals, listening = draw_goals(ontology, [], settings, 150, 0), Listening(ontology)
    exchanges = play(SlotEnvironment(ontology.db, utterance_table, goals, settings, 150, 0), RandomPolicy(0), 150)[1]
    replies = {tuple(ontology.decode(acts)) for acts in np.concatenate([each.agent for each in exchanges])}
    assert len(replies) > 200
    assert not [text for acts in replies if not listening.says(text := word(acts, ontology), acts)]


@pytest.mark.parametrize(
    ("wording", "acts", "passes"),
    [
        ("Their phone number is {0} and the postcode is {1}.", ANSWER, True),
        ("Their phone number is {0}.", ANSWER, False),
        ("The number is {0}, the postcode {1}. It has 4 stars.", ANSWER, False),
        ("The number is {0}, the postcode {1}. It is in the north.", ANSWER, False),
        ("The number is {0}, the postcode {1}. It has free parking.", ANSWER, False),
        ("The number of the Ritz is {0}, the postcode {1}.", ANSWER, False),
        ("The number is {0}, the postcode {1}. I have booked it.", ANSWER, False),
        ("The number is {0}, the postcode {1}. What day would you like?", ANSWER, False),
        ("It leaves at {1} and arrives by {0}.", TIMES, True),
        ("It leaves at {0} and arrives by {1}.", TIMES, False),
        ("What area would you like?", [("request", "hotel", "area", "")], True),
        ("What price range would you like?", [("request", "hotel", "area", "")], False),
    ],
)
def test_a_wording_passes_only_if_it_says_exactly_its_acts(listening, wording, acts, passes):
    assert faithful(wording, acts, listening) == passes


def test_a_reply_takes_its_skills_wording_then_any_skills_then_the_template(town, tmp_path):
    key = Pattern.of(ANSWER, town).key
    (tmp_path / PHRASEBOOK).write_text(json.dumps({key: {"a": "Call {0}, post {1}.", "b": "{1}, or ring {0}."}}))
    voice = Voice(tmp_path, town)
    assert voice.word(ANSWER[::-1], "b", []) == "Cb41da, or ring 01223353888."
    assert voice.word(ANSWER, "c", []) == "Call 01223353888, post cb41da."
    assert voice.word(TIMES, "a", []) == word(TIMES, town)
