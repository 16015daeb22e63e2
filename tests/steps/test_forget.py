import io
import json
from dataclasses import replace

import polars as pl
import pytest
from tests.releases import START
from tests.traffic import Visitors, ago

from dialoop.core.records import Corpus
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.step import Step
from dialoop.pipeline.store import ArtifactStore
from dialoop.steps.release import drain_step
from dialoop.stores.erasures import Erasures

SECRET, USER = "my parrot is called Zebulon", "user-4711"
INGEST = Step(
    "ingest",
    f"{__name__}:ingest",
    inputs={"served": "served", "erasures": "erasures"},
    outputs={"corpus": "corpus"},
    parameters={"users": True},
)


def ingest(job):
    """An export that is read anew at every run, with or without its column of users."""
    rows = [
        {"conversation_id": "old", "user_id": USER, "started_at": START},
        {"conversation_id": "other", "user_id": "bob", "started_at": ago(days=5)},
    ]
    turns = [
        {"conversation_id": "old", "turn": 0, "text": SECRET},
        {"conversation_id": "other", "turn": 0, "text": "hi"},
    ]
    logs = Corpus.from_rows([row if job.step.parameters["users"] else {**row, "user_id": None} for row in rows], turns)
    logs, served = Erasures.read(job.input("erasures")).apply(logs), Corpus.read(job.input("served"))
    job.memo.put("texts", " ".join(logs.turns["text"]).encode())
    both = Corpus.of(pl.concat([logs.conversations, served.conversations]), pl.concat([logs.turns, served.turns]))
    both.write(job.outputs["corpus"])


def learned_from(project, step=INGEST, **window):
    run_steps(project, [drain_step(), step], **window)
    return Corpus.read(ArtifactStore(project).latest("corpus")[0]).conversations["conversation_id"].to_list()


def mentions(folder, text):
    """The files that hold a text, compressed or not."""
    found = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = path.read_bytes()
        if content.startswith(b"PAR1"):
            content = str(pl.read_parquet(io.BytesIO(content)).rows()).encode()
        if text.encode() in content:
            found.append(path.relative_to(folder).parts[:2])
    return set(found)


@pytest.fixture
def project(releases):
    releases.gate("second", users=(USER, "bob"))
    (releases.project.root / "inputs/corpus/conversations.parquet").unlink()
    visitors = Visitors(releases.project)
    visitors.talk("drained", ago(days=2), user=USER, text=SECRET)
    visitors.talk("kept", ago(days=2), user="cy")
    assert learned_from(releases.project) == ["drained", "kept", "old", "other"]
    visitors.talk("fresh", ago(hours=1), user=USER, text=SECRET)
    visitors.talk("previewed", ago(hours=1), user=USER, text=SECRET, preview=True)
    return releases.project


def test_a_user_is_erased_from_every_file_and_cannot_come_back(project, command):
    assert {("store", "data"), ("store", "artifacts"), ("store", "memo")} < mentions(project.root, SECRET)
    code, printed = command("forget", project.root, "--user", USER, "--json")
    assert (code, json.loads(printed)["conversations"]) == (0, 4)
    assert json.loads(printed)["models"] == [{"version": "3", "aliases": ["candidate", "challenger"]}]
    assert mentions(project.root, SECRET) == mentions(project.root, USER) == set()

    assert learned_from(project) == ["kept", "other"]
    assert learned_from(project, window_end=ago(days=3)) == ["other"]
    assert learned_from(project, replace(INGEST, parameters={"users": False})) == ["kept", "other"]
    assert mentions(project.root, SECRET) == set()
    Visitors(project).talk("returned", ago(minutes=1), user=USER)
    assert learned_from(project) == ["kept", "other"]


def test_all_that_is_older_than_a_date_is_erased(project, command):
    code, printed = command("forget", project.root, "--before", ago(days=1).isoformat())
    assert (code, "version 1  champion" in printed) == (0, True)
    assert learned_from(project) == ["fresh"]


def test_erasures_in_a_row_each_reach_the_catalogues_examples(tmp_path, command):
    rows = [
        {"conversation_id": f"chat-{user}", "user_id": user, "role": role, "text": text}
        for user in ("ann", "bob", "cy")
        for role, text in (("agent", "Welcome"), ("customer", "hi"), ("agent", f"your {user}-shaped pond leaks"))
    ]
    pl.DataFrame(rows).write_csv(tmp_path / "chats.csv")
    assert command("init", tmp_path, "--task", "logs", "--data", tmp_path / "chats.csv")[0] == 0
    examples = sorted({row["text"] for row in rows if row["role"] == "agent"})
    (tmp_path / "catalogue.yaml").write_text(json.dumps({"actions": [{"id": "talk", "examples": examples}]}))
    assert command("run", tmp_path, "--until", "ingest")[0] == 0
    for user in ("ann", "bob"):
        assert "Erased 1 conversations" in command("forget", tmp_path, "--user", user)[1]
        assert mentions(tmp_path, f"{user}-shaped") == {("chats.csv",)}
    assert ("catalogue.yaml",) in mentions(tmp_path, "Welcome") & mentions(tmp_path, "cy-shaped")
    assert command("run", tmp_path, "--until", "ingest")[0] == 0
    assert mentions(tmp_path, "chat-ann") == {("chats.csv",)}
    assert ("store", "artifacts") in mentions(tmp_path, "chat-cy")


def test_another_users_conversation_with_the_same_id_is_kept():
    erasures = Erasures.of(["ann"]).model_copy(update={"traces": Erasures.of(conversations=["1"]).conversations})
    rows = [{"conversation_id": "1", "user_id": user} for user in ("ann", "bob", None)]
    assert erasures.covers(Corpus.from_rows(rows, []).conversations).to_list() == [True, False, True]


@pytest.mark.parametrize("options", [[], ["--user", " "], ["--before", "01/02/2026"], ["--before", "2999-01-01"]])
def test_an_unclear_request_erases_nothing(releases, command, options):
    assert command("forget", releases.project.root, *options)[0] == 2
    assert Erasures.load(ArtifactStore(releases.project)) == Erasures()
