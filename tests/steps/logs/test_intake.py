"""From a CSV file to the catalogue, with the real encoder, and again after edits and with other data."""

import re
from types import SimpleNamespace

import numpy as np
import polars as pl
import yaml
from tests.cli.calling import call

from dialoop.core.records import Corpus
from dialoop.core.settings.project import open_project
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.store import ArtifactStore
from dialoop.simulators.leads.logs import example_logs
from dialoop.simulators.leads.wording import understand
from dialoop.simulators.leads.worlds import WORLDS
from dialoop.steps.logs.encode import distinct_inputs
from dialoop.steps.logs.intake import intake_steps
from dialoop.steps.logs.labelled import read_labelled
from dialoop.tasks.logs.catalogue import Catalogue
from dialoop.text.encoder import Encoder


def intake(root, *overrides):
    project = open_project(root, overrides)
    run_steps(project, intake_steps(project.settings))
    store = ArtifactStore(project)
    labelled = read_labelled(SimpleNamespace(input=lambda name: store.latest(name)[0]))
    agent = (labelled.corpus.turns["speaker"] == "agent").to_numpy()
    ids = np.array([action.id for action in labelled.menu.actions])[labelled.reading.label[agent]]
    turns = labelled.corpus.turns.filter(agent).with_columns(id=ids)
    return Catalogue.read(store.latest("catalogue")[0]), turns


def test_intake(tmp_path, capfd, monkeypatch):
    root, chats, encoded, encode = tmp_path / "bot", tmp_path / "chats.csv", [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts, *rest: encoded.extend(texts) or encode(self, texts, *rest)
    )
    logs = example_logs(WORLDS["local"], 300).with_columns(user_id="+1415555" + pl.col("user_id").str.slice(-4))
    logs.write_csv(chats)
    assert call(capfd, "init", root, "--task", "logs", "--data", chats)[0] == 0
    first, turns = intake(root, "encoder.shards=2")

    # Each action does one thing, and those that ask for a contact are marked.
    moves = turns.with_columns(move=understand(turns["text"].to_list())).group_by("id", "move").len()
    assert moves.group_by("id").agg(pl.col("len").max())["len"].sum() > 0.97 * len(turns)
    for action, wordings in zip(first.menu.actions, first.wordings, strict=True):
        asks = any(re.search("phone number|WeChat", wording.text) for wording in wordings)
        assert action.contact_request == asks or not wordings

    # No number is stored or embedded.
    stored = [str(pl.read_parquet(file).rows()) for file in root.rglob("*.parquet")]
    assert not re.search(r"555-01|\+1415555", "".join([*stored, *encoded, (root / "catalogue.yaml").read_text()]))

    # A second run changes nothing.
    written = (root / "catalogue.yaml").read_bytes()
    assert intake(root, "encoder.shards=2")[0] == first
    assert (root / "catalogue.yaml").read_bytes() == written

    # Edits and ids survive new data and another seed, and only new texts are encoded.
    file = yaml.safe_load(written)
    upsells = [entry for entry in file["actions"] if "as well?" in entry["examples"][0]]
    for entry in upsells:
        entry["banned"] = True
    file["actions"][0] |= {"name": "renamed", "cost": 0.25, "proposed": ["In my own words."]}
    file["actions"].append({"id": "joke", "proposed": ["Knock, knock."]})
    (root / "catalogue.yaml").write_text(yaml.safe_dump(file))
    old = set(distinct_inputs(Corpus.read(ArtifactStore(open_project(root)).latest("corpus")[0]).turns["text"])[0])
    example_logs(WORLDS["local"], 400, seed=1).write_csv(chats)
    encoded.clear()
    second, later = intake(root, "seed=1")
    assert len(old & set(encoded)) <= sum(len(entry.get("examples", ())) for entry in file["actions"]) < len(old) / 2
    assert [action.id for action in second.menu.actions][: len(file["actions"])] == [it["id"] for it in file["actions"]]
    assert (second.menu.actions[0].name, second.menu.actions[0].cost) == ("renamed", 0.25)
    assert second.replies(0, preview=True) == ["In my own words."]
    both = later.join(turns.unique("text"), on="text")
    assert (both["id"] == both["id_right"]).mean() > 0.9
    banned = {action.id for action in second.menu.actions if not action.usable}
    assert set(later.filter(pl.col("text").str.contains("as well?", literal=True))["id"]) <= banned


def test_chinese_stops_the_default_encoder(tmp_path, capfd):
    rows = [(number, role, "我想找一家餐馆吃晚饭") for number in range(9) for role in ("用户", "客服")]
    pl.DataFrame(rows, ["会话ID", "角色", "内容"], orient="row").write_csv(tmp_path / "chats.csv")
    call(capfd, "init", tmp_path / "bot", "--task", "logs", "--data", tmp_path / "chats.csv")
    code, _, error = call(capfd, "run", tmp_path / "bot", "--until", "catalogue")
    assert code == 2
    assert "encoder.model" in error
