"""Mining on planted speech acts, whose topic outweighs them in both the words and the embedding."""

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score as nmi

from dialoop.core.settings.logs import ActionSettings
from dialoop.discovery.anchoring import UNCLAIMED, claim_prototypes
from dialoop.discovery.drafting import is_closing, propose_wordings
from dialoop.discovery.mining import mine
from dialoop.discovery.speech_acts import Turns
from dialoop.tasks.logs.codebook import Codebook, grams, unit

ACTS = ["hello", "which", "well", "offer", "fine", "booked", "thanks", "goodbye"]
TOPICS = ["hotel room stars", "train ticket seat", "pizza table menu", "taxi driver fare"]


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    conversation, act = np.divmod(np.arange(200 * len(ACTS)), len(ACTS))
    topic, directions = random.integers(len(TOPICS), size=200)[conversation], np.eye(64)
    vectors = unit(directions[act] + 2 * directions[10 + topic] + random.normal(0, 0.05, (len(act), 64)))
    texts = [f"{ACTS[one]} {TOPICS[other]}" for one, other in zip(act, topic, strict=True)]
    agent = act % 2 == 1
    codebook = mine(Turns(list(map(grams, texts)), vectors, conversation, agent), ActionSettings(count=4), 0)
    return codebook, np.array(texts)[agent].tolist(), vectors[agent], act[agent], topic[agent]


def test_actions_are_speech_acts_where_plain_clustering_finds_topics(planted):
    codebook, texts, vectors, act, topic = planted
    reading = codebook.agent.read(texts, vectors)
    assert nmi(KMeans(4, random_state=0).fit_predict(vectors), topic) > 0.95
    assert nmi(codebook.agent.groups[reading.label], act) > 0.95
    assert nmi(KMeans(4, random_state=0).fit_predict(reading.phase), act) > 0.95


def test_a_scripted_bot_has_fewer_actions_than_usual():
    random = np.random.default_rng(0)
    conversation, act = np.divmod(np.arange(100 * len(ACTS)), len(ACTS))
    vectors = unit(np.eye(64)[act] + random.normal(0, 0.02, (len(act), 64)))
    turns = Turns([grams(ACTS[one]) for one in act], vectors, conversation, act % 2 == 1)
    assert mine(turns, ActionSettings(), 0).agent.groups.max() + 1 == len(ACTS) / 2


def test_a_stored_codebook_reads_one_text_as_it_read_the_batch(planted, tmp_path):
    codebook, texts, vectors, *_ = planted
    codebook.write(tmp_path)
    alone, batch = Codebook.read(tmp_path).agent.read(texts[7:8], vectors[7:8]), codebook.agent.read(texts, vectors)
    assert alone.label == batch.label[7]
    np.testing.assert_allclose(alone.phase[0], batch.phase[7], atol=1e-5)


def test_only_what_is_far_from_the_logs_is_novel(planted):
    codebook, texts, vectors, *_ = planted
    assert not codebook.agent.read(texts, vectors).novel.any()
    assert codebook.agent.read(["quasar"], np.eye(64, dtype=np.float32)[[40]]).novel.all()
    halfway = np.repeat(0.5 * vectors[:1] + 0.87 * np.eye(64, dtype=np.float32)[40], 2, 0)
    assert codebook.agent.read(["asdkjh qwrtz", "some other words"], halfway).novel.tolist() == [True, False]


def test_an_entry_keeps_its_turns_when_mining_splits_or_joins_it(planted):
    side = planted[0].agent
    first, second, third, fourth = (np.flatnonzero(side.groups == group) for group in range(4))
    owners = claim_prototypes(side, [[first[0], second[0]], [third[0]], [third[1]], []])
    assert set(owners[[*first, *second]]) == {0}
    assert (owners[third[0]], owners[third[1]], set(owners[third])) == (1, 2, {1, 2})
    assert set(owners[fourth]) == {UNCLAIMED}


def test_a_wording_must_recur_across_customers_and_hold_no_detail():
    rows = [
        *((0, "one customer", "Your gate code is under the mat.") for _ in range(9)),
        *((1, customer, "Thanks, [NAME]! When suits you?") for customer in "abc"),
        *((4, customer, "[NAME], is Friday fine?") for customer in "abc"),
        *((5, customer, "Hi, this is [NAME] from Acme, how can I help?") for customer in "abc"),
        *((2, customer, "We have [PHONE] on file.") for customer in "abc"),
        *((3, customer, f"Sorry about your {customer}. Which room is it in?") for customer in ("cat", "tap", "rug")),
    ]
    wordings = propose_wordings(pl.DataFrame(rows, ["cluster", "customer", "text"], orient="row"), 3)
    assert wordings == {
        1: ["Thanks! When suits you?"],
        3: ["Which room is it in?"],
        4: ["Is Friday fine?"],
        5: ["Hi, how can I help?"],
    }


@pytest.mark.parametrize(
    ("wording", "last", "closing"),
    [
        ("We will call you.", True, True),
        ("We will call you.", False, None),
        ("Shall I book it?", True, False),
        ("Is there anything else?", True, None),
    ],
)
def test_a_question_that_ends_conversations_is_no_closing_line(wording, last, closing):
    assert is_closing(pl.DataFrame({"last": [last] * 10}), [wording]) is closing
