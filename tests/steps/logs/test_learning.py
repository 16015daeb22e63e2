"""From example logs to a bot that talks, with the real encoder, Feast and registry."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from dialoop.agent.bundle import load_bundle
from dialoop.agent.replay import Replay
from dialoop.core.dialogue import Message
from dialoop.core.errors import InputError
from dialoop.core.settings.project import Settings, open_project
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.core.verdict import Verdict
from dialoop.pipeline.graph import leading_to
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.store import ArtifactStore
from dialoop.simulators.leads.bots import agent_bot
from dialoop.simulators.leads.chat import converse
from dialoop.simulators.leads.dynamics import REQUESTS, Move
from dialoop.simulators.leads.logs import example_logs
from dialoop.simulators.leads.wording import understand
from dialoop.simulators.leads.worlds import WORLDS
from dialoop.steps.logs import evaluate
from dialoop.steps.plan import plan

SETTINGS = """
task: logs
data: {paths: [chats.csv]}
mapping: {conversation: conversation_id, speaker: role, text: text, time: timestamp, outcome: converted}
training: {rounds: 1, turns: 50000}
offline: {learners: [customer_model, cql], updates: 100}
"""
OPENING = "Hi, how much does it cost for house cleaning?"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root, logs = tmp_path_factory.mktemp("leads"), example_logs(WORLDS["local"], 1000)
    logs.write_csv(root / "chats.csv")
    (root / "dialoop.yaml").write_text(SETTINGS)
    project = open_project(root)
    result = run_steps(project, plan(project.settings), until="evaluate")

    def folder(name):
        return ArtifactStore(project).latest(name)[0]

    agent = load_bundle(folder("candidate"), preview=True).agent
    return SimpleNamespace(project=project, logs=logs, result=result, folder=folder, agent=agent)


def talk(agent, *texts):
    memory = None
    for text in texts:
        deliberation = agent.consider([memory], [Message(text)])[0]
        reply = agent.say(deliberation, deliberation.action)
        memory = reply.memory
        yield deliberation, reply


def test_the_bot_beats_the_logs_in_truth_keeps_the_rules_and_never_closes_early(run):
    chats = converse(WORLDS["local"], agent_bot(run.agent), 400, seed=7)
    assert chats.rate > run.logs.unique("conversation_id")["converted"].mean() + 0.1
    assert Verdict.read(run.folder("verdict")).candidate.low < chats.rate
    said = chats.messages.filter(pl.col("text") != run.agent.catalogue.handoff, role="agent")
    moves = understand(said["text"])
    assert Move.closing not in moves
    assert said.filter(np.isin(moves, REQUESTS))["conversation_id"].value_counts()["count"].max() <= 3


def test_serving_has_the_states_and_masks_of_log_replay(run):
    replay = Replay.read(run.folder("replay"))
    for name in replay.turns["conversation_id"].unique(maintain_order=True)[:10]:
        rows, memory = np.flatnonzero(replay.turns["conversation_id"] == name), None
        for row, text in zip(rows, run.logs.filter(conversation_id=name, role="customer")["text"], strict=True):
            deliberation = run.agent.consider([memory], [Message(text)])[0]
            np.testing.assert_allclose(deliberation.state.features, replay.trajectories.features[row], atol=0.05)
            assert (deliberation.state.mask == replay.trajectories.mask[row]).all()
            memory = run.agent.say(deliberation, replay.trajectories.action[row]).memory


def test_every_agent_turn_is_labelled(run):
    labels = pl.read_parquet(run.result["artifacts"]["turn_labels"])
    assert len(labels) == len(run.logs.filter(role="agent"))


def test_a_contact_is_captured_not_kept_and_closes_the_conversation(run):
    *_, (deliberation, reply) = talk(run.agent, OPENING, "Call me on 415-555-0134")
    assert "0134" in deliberation.captured["phone"]
    assert deliberation.heard.text == "Call me on [PHONE]"
    assert b"0134" not in reply.memory
    assert (understand([reply.text])[0], reply.done) == (Move.closing, True)


def test_strange_input_is_handed_off_and_acts_are_refused(run):
    ((deliberation, reply),) = talk(run.agent, "Mitochondria synthesise adenosine triphosphate by chemiosmosis")
    assert (reply.handoff, reply.action, deliberation.state.mask.sum()) == (True, "handoff", 1)
    with pytest.raises(InputError, match="text"):
        run.agent.consider([None], [Message(acts=[("inform", "shop", "size", "m")])])


def test_an_endless_conversation_repeats_nothing_more_than_three_times(run):
    actions = pl.Series([reply.action for _, reply in talk(run.agent, "", *["Ok."] * 100)])
    assert actions[-1] == "handoff"
    assert actions.filter(actions != "handoff").unique_counts().max() <= 3


def test_another_bot_s_reply_is_recognised_or_followed_as_unknown(run):
    action = run.agent.recognise("Can I get your phone number please?")
    assert run.agent.catalogue.menu.actions[action].contact_request
    assert run.agent.recognise("Mitochondria synthesise adenosine triphosphate by chemiosmosis") is None
    ((deliberation, _),) = talk(run.agent, OPENING)
    assert (
        run.agent.consider([run.agent.say(deliberation, UNKNOWN_ACTION).memory], [Message("Ok.")])[0].probability == 1
    )


def test_customers_get_no_wording_that_nobody_approved(run):
    with pytest.raises(InputError, match="catalogue approve"):
        load_bundle(run.folder("candidate"))


def test_a_candidate_is_not_better_than_itself_as_the_champion(run, tmp_path):
    def given(name):
        return run.folder("candidate" if name == "champion" else name)

    evaluate.run(SimpleNamespace(input=given, outputs={"verdict": tmp_path}, settings=run.project.settings))
    verdict = Verdict.read(tmp_path)
    assert verdict.verdict == "inconclusive"
    assert verdict.baseline.value == pytest.approx(verdict.candidate.value, abs=0.03)


def test_the_skills_come_before_any_step_that_needs_an_outcome():
    steps = leading_to(plan(Settings(task="logs")), "skills")
    assert [step.name for step in steps][-3:] == ["features", "graph", "skills"]
