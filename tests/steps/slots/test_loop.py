"""The slot-filling pipeline through the command line, on small budgets."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import torch
import yaml
from tests.cli.calling import call
from transformers import BertConfig, BertModel, BertTokenizer

import dialoop
from dialoop.tasks.slots.utterances import renderings

HOW_TO = Path(__file__).parents[3] / "docs/own-domain.md"
# Runs the command line with every address but this machine's refused, and lists those that were tried.
SEALED = """
import sys
def refuse(event, arguments):
    host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0] if event == "socket.connect" else None
    if isinstance(host, str) and host not in ("127.0.0.1", "localhost", "::1", "/"):
        print("REACHED FOR", host, file=sys.__stderr__)
        raise OSError("refused by the test")
sys.addaudithook(refuse)
from dialoop.cli.main import main
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Settings with a tiny, untrained BERT as the encoder."""
    folder = tmp_path_factory.mktemp("encoder")
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted({*re.findall(r"\w+", " ".join(renderings()).lower())}),
    ]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return {
        "encoder": {"model": str(folder)},
        "data": {"dialogues": 400},
        "discovery": {"nodes": 64},
        "training": {"turns": 60_000, "learning_rate": 0.003},
        "evaluation": {"dialogues": 600},
        "understanding": {"enabled": False},  # an untrained encoder cannot read; tests/agent/test_slots_text.py does
    }


def project(folder, settings, task="ecommerce"):
    folder.mkdir()
    (folder / "dialoop.yaml").write_text(yaml.safe_dump({"task": task, **settings}))
    return folder


def run(capfd, *arguments):
    code, printed, errors = call(capfd, *arguments, "--json")
    assert code == 0, errors
    return json.loads(printed), errors


@pytest.fixture(scope="module")
def first(tmp_path_factory, small):
    folder = project(tmp_path_factory.mktemp("loop") / "shop", small)
    # Libraries keep quiet when they see that they are under test, so nothing here tells them.
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("HOME", "PATH", "PYTHONPATH", "NUMBA_", "OPENBLAS_", "DIALOOP_CODE_VERSION"))
    }
    done = subprocess.run(
        [sys.executable, "-c", SEALED, "run", folder, "--json"], env=kept, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return folder, json.loads(done.stdout), done.stderr


def test_the_candidate_beats_the_imitation_and_nothing_leaves_the_machine(first):
    _, result, errors = first
    assert result["verdict"] == "better"
    assert max(result["baseline"]["high"], 0.9) < result["candidate"]["low"]
    assert "REACHED FOR" not in errors
    labels = pl.read_parquet(result["artifacts"]["turn_labels"])
    assert labels.columns == ["conversation_id", "turn", "action", "skill"]
    assert labels["conversation_id"].n_unique() == 400
    assert (labels["turn"] % 2 == 1).all()
    assert 3 < labels["skill"].n_unique() <= 12


def test_a_second_run_repeats_the_result_and_a_changed_limit_trains_nothing(first, capfd):
    folder, result, _ = first
    assert run(capfd, "run", folder)[0] == result
    progress = run(capfd, "run", folder, "--set", "evaluation.max_extra_acts=2")[1]
    assert re.search(r"train\.2 +reused", progress)
    assert re.search(r"evaluate +done", progress)


def test_the_same_seed_gives_the_same_model_elsewhere(first, small, tmp_path, capfd):
    again = run(capfd, "run", project(tmp_path / "again", small), "--until", "bundle")[0]
    manifests = [Path(result["artifacts"]["skills"], "manifest.json").read_text() for result in (first[1], again)]
    assert manifests[0] == manifests[1]


def test_a_generator_that_writes_rubbish_is_never_heard(first, tiny_t5, capfd):
    settings = ["enabled=true", f"model={tiny_t5}", "epochs=0.01", "live=true"]
    found = run(capfd, "run", first[0], "--until", "bundle", *(f"--set=generation.{each}" for each in settings))[0]
    bundle = Path(found["artifacts"]["skills"])
    assert (bundle / "assets/generator/model.safetensors").exists()
    acts = [("inform", "order", "order id", "A1005"), ("request", "order", "status", "")]
    assert "The status is delayed." in dialoop.load(bundle).conversation().send(acts=acts).text


def test_an_edited_table_beside_the_schema_is_read_again(tmp_path, capfd):
    (tmp_path / "cakes.yaml").write_text("domains: {cake: {table: cakes.csv, slots: {price: {roles: [attribute]}}}}")
    folder = project(tmp_path / "cakes", {"data": {"schema_file": "../cakes.yaml"}}, "slots")
    for price in ("$4", "$5"):
        (tmp_path / "cakes.csv").write_text(f"name,price\nplum,{price}\n")
        run(capfd, "run", folder, "--until", "schema")
    assert any("$5" in path.read_text() for path in folder.glob("store/artifacts/schema/*/schema.json"))


@pytest.mark.parametrize("content", [None, '[{"dialogue_id": "A", "tur', "id,text\n1,hello"])
def test_a_bad_file_exits_with_2_and_leaves_the_registry(first, tmp_path, capfd, content):
    folder, path = first[0], tmp_path / "dialogues_001.json"
    if content:
        path.write_text(content)
    before = run(capfd, "status", folder)[0]
    code, printed, errors = call(capfd, "run", folder, "--json", "--set", f"data.paths=[{path}]")
    assert (code, printed, errors.count("Error:"), "Traceback" in errors) == (2, "", 1, False)
    assert str(path) in errors
    assert run(capfd, "status", folder)[0] == before


def test_compare_gives_every_algorithm_a_row_and_imported_skills_a_head_start(first, capfd):
    from mlflow import MlflowClient

    folder, result, _ = first
    names = ["dialoop", "flat-ppo", "dqn", "gochat", "pcca", "transfer-frozen", "random"]
    settings = ["comparison.seeds=2", "comparison.turns=5000", "comparison.rates=[0.003]", "training.rounds=1"]
    settings += ["comparison.batches=[512]"]
    settings += ["training.warm_start=false", f"training.transfer={result['artifacts']['skills']}"]
    found = run(
        capfd, "compare", folder, *(f"--algorithm={name}" for name in names), *(f"--set={s}" for s in settings)
    )[0]
    rows = found["comparison"]["algorithms"]
    assert [*rows] == [*names, "rules"]
    success = {name: row["success"]["value"] for name, row in rows.items()}
    assert success["random"] < 0.3 < 0.9 < min(success["transfer-frozen"], success["rules"])
    assert [name for name in rows if rows[name]["option_entropy"]] == ["dialoop", "gochat", "pcca", "transfer-frozen"]
    assert "<svg" in Path(found["artifacts"]["report"]).read_text()
    client = MlflowClient(f"sqlite:///{folder}/mlflow/mlflow.db")
    (logged,) = client.search_runs([client.get_experiment_by_name("dialoop").experiment_id], "tags.algorithm = 'dqn'")
    assert logged.data.metrics["inform_precision"] == pytest.approx(rows["dqn"]["inform_precision"]["value"])


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
def test_the_how_to_for_your_own_domain(first, small, shared, tmp_path, capfd, monkeypatch):
    extract, schema, *_ = re.findall(r"```\w+\n(.*?)```", HOW_TO.read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    subprocess.run(["sh", "-c", extract], env=os.environ | {"SGD": str(shared / "data/sgd")}, check=True)
    Path("music.yaml").write_text(schema)
    assert call(capfd, "init", "music", "--task", "slots", "--data", "music.yaml")[0] == 0
    settings = [f"--set={section}.{key}={value}" for section, keys in small.items() for key, value in keys.items()]
    transfer = f"--set=training.transfer={first[1]['artifacts']['skills']}"
    assert run(capfd, "run", "music", *settings, transfer)[0]["candidate"]["value"] > 0.9
    conversation = dialoop.load("music", alias="candidate").conversation()
    turns = [
        ("inform", "song", "artist", "halsey"),
        ("request", "song", "year", ""),
        ("inform", "song", "device", "tv"),
    ]
    assert [conversation.send(acts=[act]).acts[0][0] for act in turns] == ["recommend", "inform", "book"]
