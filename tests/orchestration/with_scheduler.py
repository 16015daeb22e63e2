"""A real scheduler on PostgreSQL, with the local launcher: a scheduled run, approval, and a three-day backfill.

It takes several minutes, so it runs only when named: uv run pytest tests/orchestration/with_scheduler.py
"""

import json
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from tests.orchestration.small import SMALL
from tests.platform.airflow_pod import Airflow, until
from tests.services import HOST, Server, answers, free_port, program

from dialoop.core.settings.project import open_project
from dialoop.core.settings.template import write_project
from dialoop.stores.registry import Registry

TRAIN, PROMOTE, EXPERIMENT = (f"dialoop_shop_{kind}" for kind in ("train", "promote", "experiment"))
REASON = "Read the dialogues: $(HOME) {{ 7 * 7 }}"


class Component(Server):
    def __init__(self, *arguments):
        super().__init__()
        self.arguments = arguments

    def command(self):
        return [program("airflow"), *self.arguments]

    def ready(self):
        return True


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return open_project(write_project(tmp_path_factory.mktemp("projects") / "shop", SMALL).parent)


@pytest.fixture(scope="module")
def airflow(project, airflow_variables, postgres_server):
    port = free_port()
    url = f"http://{HOST}:{port}"
    variables = {
        **airflow_variables,
        "DIALOOP_PROJECTS": str(project.root),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": postgres_server.database(),
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__CORE__PARALLELISM": "2",
    }
    with pytest.MonkeyPatch.context() as patch, ExitStack() as components:
        for name, value in variables.items():
            patch.setenv(name, value)
        subprocess.run([program("airflow"), "db", "migrate"], check=True)
        components.enter_context(Component("api-server", "--host", HOST, "--port", port))
        until(lambda: answers(f"{url}/api/v2/monitor/health"), "Airflow's API")
        components.enter_context(Component("dag-processor"))
        components.enter_context(Component("scheduler", "--skip-serve-logs"))  # its log server binds every address
        passwords = Path(variables["AIRFLOW_HOME"], "simple_auth_manager_passwords.json.generated")
        airflow = Airflow(url, json.loads(passwords.read_text())["admin"])
        until(lambda: airflow.call("GET", "dags")["total_entries"] == 3, "the DAGs")
        yield airflow


def first_run(airflow, dag, kind):
    return until(lambda: airflow.runs(dag, kind), f"a run of {dag}")[0]


def state(airflow, run, task):
    airflow.state(run)
    return next(one["state"] for one in airflow.tasks(run) if one["task_id"] == task)


def test_the_experiment_dag_has_nothing_to_ask_before_a_live_test(airflow):
    airflow.finish(run := first_run(airflow, EXPERIMENT, "scheduled"))
    assert airflow.result(run, "experiment")["experiment"] is None
    assert state(airflow, run, "request_approval") == "skipped"


def test_a_passed_gate_asks_once_and_a_persons_answer_moves_the_alias(airflow, project):
    airflow.finish(run := first_run(airflow, TRAIN, "scheduled"))
    result, promotion = airflow.result(run, "finish"), first_run(airflow, PROMOTE, "asset_triggered")
    until(lambda: state(airflow, promotion, "approval") == "awaiting_input", "the approval task")
    question = f"{airflow.path(promotion)}/taskInstances/approval/-1/hitlDetails"
    assert f"{result['candidate']['value']:.3f}" in airflow.call("GET", question)["body"]
    assert Registry(project).champion() == result["champion_version"]

    airflow.finish(again := airflow.call("POST", f"dags/{TRAIN}/dagRuns", {"logical_date": None}))
    assert airflow.result(again, "finish") == result
    assert state(airflow, again, "request_approval") == "skipped"

    airflow.call("PATCH", question, {"chosen_options": ["Approve"], "params_input": {"reason": REASON}})
    airflow.finish(promotion)
    standing = Registry(project).standing()
    (approval,) = (entry for entry in standing.entries if entry.event == "approve")
    assert (standing.champion, approval.who, approval.why) == (result["model_version"], "admin in Airflow", REASON)


def test_a_backfill_registers_one_model_and_moves_no_alias(airflow, project):
    file = project.root / "dialoop.yaml"
    file.write_text(file.read_text().replace("#seed: 0", "seed: 1"))
    before, known = Registry(project).standing(), len(Registry(project).versions())
    days = [str(datetime.now(UTC).date() - timedelta(days=ago)) for ago in (9, 7)]
    create = ["backfill", "create", "--dag-id", TRAIN, "--from-date", days[0], "--to-date", days[1]]
    subprocess.run([program("airflow"), *create], check=True)
    until(lambda: len(airflow.runs(TRAIN, "backfill")) == 3, "the backfill's runs")
    for run in (runs := airflow.runs(TRAIN, "backfill")):
        airflow.finish(run)
        assert state(airflow, run, "request_approval") == "skipped"
    assert len({airflow.result(run, "finish")["model_version"] for run in runs}) == 1
    assert Registry(project).standing().entries == before.entries
    assert len([one for one in Registry(project).versions()[known:] if one.role == "candidate"]) == 1
