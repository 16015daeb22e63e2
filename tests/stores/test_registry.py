import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from tests.releases import new_releases

from dialoop.agent.bundle import check_files
from dialoop.core.errors import InputError
from dialoop.stores import decisions, ledger

approve = partial(decisions.approve, version=None, against=None, who="test", why="it passed")


def point(releases, alias, version):
    releases.mlflow().set_registered_model_alias(releases.project.settings.name, alias, version)


def served(releases):
    deployment = releases.registry.deployment()
    return deployment.champion, deployment.challenger


def test_reading_an_empty_project_creates_nothing(tmp_path):
    registry = new_releases(tmp_path).registry
    assert (registry.champion(), registry.versions(), registry.deployment().champion) == (None, [], None)
    with pytest.raises(InputError, match="no model yet"):
        registry.resolve("champion")
    assert [path.name for path in tmp_path.iterdir()] == ["dialoop.yaml"]


def test_setting_the_alias_in_mlflow_approves_and_is_recorded(releases):
    point(releases, "champion", "2")
    assert served(releases) == ("2", None)
    assert releases.aliases() == {"champion": "2", "candidate": "2"}
    edits = [entry for entry in releases.registry.standing().entries if entry.event == "edit"]
    assert [(entry.who, entry.aliases) for entry in edits] == [("MLflow", {"champion": "2"})]
    point(releases, "champion", "1")
    assert served(releases) == ("1", None)


@pytest.mark.parametrize("alias", ["champion", "challenger"])
def test_an_alias_without_evidence_is_not_followed(releases, alias):
    releases.gate("poor", "worse")
    point(releases, alias, "3")
    assert served(releases) == ("1", "2")
    assert "version 3 was 'worse'" in releases.registry.deployment().alert


def test_a_pass_against_an_older_champion_is_not_followed(releases):
    releases.gate("second")
    releases.registry.record(approve)
    point(releases, "champion", "2")
    assert served(releases) == ("3", None)
    assert "compared with version 1" in releases.registry.deployment().alert


def test_a_removed_alias_does_not_stop_the_serving(releases):
    releases.mlflow().delete_registered_model_alias("dialoop", "champion")
    assert served(releases) == ("1", "2")
    assert "removed" in releases.registry.deployment().alert


def test_an_experiment_is_pinned_until_a_server_brings_another_share(releases):
    assert releases.registry.deployment().experiment is None
    old, new = (releases.with_settings(f"experiment.share={share}").registry for share in (0.05, 0.5))
    canary = old.deployment().experiment
    assert (canary.champion, canary.challenger, canary.share) == ("1", "2", 0.05)
    assert "when the live test" in releases.gate("second")["release"]
    assert old.deployment().experiment == canary
    assert releases.aliases() == {"champion": "1", "challenger": "2", "candidate": "3"}
    wider = new.deployment().experiment
    assert (wider.challenger, wider.share) == ("2", 0.5)
    assert wider.salt != canary.salt
    assert old.deployment().experiment == wider


def test_a_bot_behind_a_url_can_be_the_challenger(releases):
    registry = releases.with_settings("experiment.share=0.2").registry
    test = registry.deployment(external_challenger=True).experiment
    assert test.challenger == "external"
    registry.record(partial(decisions.conclude, experiment=test, result="lost", who="test", why="harmful"))
    assert registry.deployment(external_challenger=True).experiment.challenger == "2"


def test_a_writer_that_died_between_the_entry_and_the_aliases_is_finished_by_the_next(releases, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(MlflowClient, "set_registered_model_alias", die)
        releases.registry.record(approve)
    assert (served(releases), releases.aliases()["champion"]) == (("2", None), "1")
    monkeypatch.setattr(ledger, "_ABANDONED", timedelta(0))
    assert releases.registry.standing().entries[-1].event == "approve"
    assert releases.aliases() == {"champion": "2", "candidate": "2"}


def test_the_ledger_cannot_be_edited_and_survives_deletion(releases):
    client = releases.mlflow()
    run_id = client.get_registered_model("dialoop").tags["ledger"]
    with pytest.raises(MlflowException, match="not allowed"):
        client.log_param(run_id, "00000000", "{}")
    client.delete_run(run_id)
    assert releases.registry.record(approve).champion == "2"
    client.log_param(run_id, "00000003", json.dumps({"format": 2}))
    with pytest.raises(InputError, match="newer dialoop"):
        releases.registry.standing()


def test_a_project_can_be_moved(releases, tmp_path):
    releases.gate("second")
    moved = new_releases(shutil.move(releases.project.root, tmp_path / "my models (50%) #1?"))
    moved.registry.download(moved.gate("third")["model_version"], tmp_path / "third")
    moved.registry.download("3", tmp_path / "bundle")
    assert check_files(tmp_path / "bundle").role == "candidate"


def test_a_damaged_database_is_named(releases, command):
    (releases.project.root / "mlflow/mlflow.db").write_bytes(b"SQLite format 3\0 and no more" * 9)
    code, printed = command("status", releases.project.root)
    assert (code, "mlflow.db is damaged" in printed) == (2, True)


def test_a_server_that_is_down_is_named_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with socket.socket() as held:  # bound but not listening, so connections are refused
        held.bind(("127.0.0.1", 0))
        address = f"http://ml:hunter2@127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(ConnectionError, match="MLflow is not available") as raised:
            new_releases(tmp_path, f"task: logs\nstores: {{mlflow: '{address}'}}").registry.champion()
    assert "hunter2" not in str(raised.value)


def test_an_unchanged_registry_is_read_without_loading_mlflow(releases):
    script = "import sys; from dialoop.cli.registry import status; from pathlib import Path; status(Path(sys.argv[1]))"
    check = "; assert not {'mlflow', 'torch'} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", script + check, releases.project.root], capture_output=True, text=True)
    assert (done.returncode, "challenger  version 2" in done.stdout) == (0, True), done.stderr


def test_on_a_server_of_rival_approvals_exactly_one_wins(mlflow_server, tmp_path):
    releases = new_releases(tmp_path, f"task: logs\nname: rivals\nstores: {{mlflow: '{mlflow_server.url}'}}")
    versions = [releases.gate(weights)["model_version"] for weights in "abcd"]

    def attempt(version):
        try:
            return releases.registry.record(partial(approve, version=version, against="1")).champion
        except InputError as error:
            assert "stale" in str(error)

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(attempt, versions))
    assert [entry.event for entry in releases.registry.standing().entries][-2:] == ["gate", "approve"]
    assert releases.aliases() == {"champion": winner, "candidate": "5"}
    releases.registry.download(winner, tmp_path / "bundle")
    assert check_files(tmp_path / "bundle").role == "candidate"
