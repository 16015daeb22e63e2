"""Airflow really runs the training DAG, each task a process.

To spare imports, it starts from a copy of a project that has run up to `skills`; with_scheduler.py starts from nothing.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.cli.calling import call
from tests.orchestration.small import SMALL

from dialoop.cli.run import run_pipeline
from dialoop.core.settings.template import write_project

UNCACHED = ["drain", "schema", "champion", "gate"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("projects")


@pytest.fixture(scope="module")
def runs(folder, airflow_variables):
    projects = {
        "shop": SMALL,
        "wrong": {**SMALL, "task": "logs", "data": {"paths": ["absent.csv"]}},
        "broken": SMALL,
    }
    for name, given in projects.items():
        write_project(folder / name, given)
    run_pipeline(shutil.copytree(folder / "shop", folder / "alone"), (), "skills")
    shutil.copytree(folder / "alone" / "store", folder / "shop" / "store")
    (folder / "broken" / "store").touch()  # where a folder must go
    names = {name: f"dialoop_{name}_train" for name in projects}
    command = [sys.executable, "-m", "tests.orchestration.drive", "ends.json", *names.values()]
    subprocess.run(command, env={**airflow_variables, "DIALOOP_PROJECTS": ",".join(projects)}, cwd=folder, check=True)
    ends = json.loads((folder / "ends.json").read_text())
    return {name: ends[dag] for name, dag in names.items()}


def failures(run):
    return [(task, tries) for task, state, tries in run["tasks"] if state == "failed"]


def test_the_dag_gives_the_result_of_dialoop_run_which_then_repeats_it(runs, folder, capfd):
    scheduled = runs["shop"]["result"]
    assert failures(runs["shop"]) == []
    assert [task for task, *_ in runs["shop"]["tasks"]].count("train") == 2

    alone = folder / "alone"
    code, out, _ = call(capfd, "run", alone, "--json")
    result = json.loads(out)
    assert code == 0
    assert result.keys() == {"run_id", "verdict", "model_version", "baseline", "candidate", "artifacts"}
    assert {key: scheduled[key] for key in result} == {**result, "artifacts": scheduled["artifacts"]}
    labels = [Path(one["artifacts"]["turn_labels"]).read_bytes() for one in (scheduled, result)]
    assert labels[0] == labels[1]

    _, again, progress = call(capfd, "demo", alone, "--json")
    assert again == out
    assert [line.split()[0] for line in progress.splitlines() if "done in" in line] == UNCACHED


def test_only_a_passed_gate_asks_for_approval(runs):
    result = runs["shop"]["result"]
    (state,) = (state for task, state, _ in runs["shop"]["tasks"] if task == "request_approval")
    assert (result["verdict"], result["awaits_approval"], state) == ("better", True, "success")


def test_wrong_input_is_not_tried_again_and_other_failures_are(runs):
    assert failures(runs["wrong"]) == [("ingest", 1)]
    assert failures(runs["broken"]) == [("start", 2)]
