"""The whole platform on a real cluster, from `helm install` to a backfill. Start it with tests/platform/run.

The tests are one story and run in order. They work in a namespace of their own, which is kept if one of them fails.
"""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from tests.platform.airflow_pod import airflow_in, until
from tests.platform.control_plane import CHART, Client
from tests.services import fresh_name

TRAIN, PROMOTE = "dialoop_shop_train", "dialoop_shop_promote"
BASELINE, TRAINED = "1", "2"
# These two run in the console pod, which has the cluster's DNS and the stores' keys.
PUT_TURN = """
import httpx, json, sys
token, path, body = json.load(sys.stdin)
response = httpx.put(f"http://dialoop/v1/conversations/{path}", json=body, headers={"Authorization": f"Bearer {token}"})
print(json.dumps([response.status_code, response.json()]))
"""
AWAIT_CHECKPOINT = """
import boto3, time
s3, deadline = boto3.client("s3"), time.monotonic() + 600
while not s3.list_objects_v2(Bucket="dialoop", Prefix="store/shop/checkpoints/train/").get("Contents"):
    assert time.monotonic() < deadline, "Training wrote no checkpoint."
    time.sleep(0.2)
"""


def release_values():
    small = {"requests": {"cpu": "100m", "memory": "512Mi"}}
    values = {
        "project": {"settings": Path(__file__).with_name("dialoop.yaml").read_text()},
        "images": {"registry": os.environ["REGISTRY"], "tag": os.environ["TAG"]},
        "serving": {"resources": small},
    }
    if image := os.environ.get("STORES_IMAGE"):
        values["trial"] = {store: {"image": image} for store in ("redis", "s3", "postgres")}
    return values


@pytest.fixture(scope="module")
def cluster(request):
    client = Client(os.environ["KUBECONFIG"], f"dialoop-{fresh_name()}")
    client.create_namespace()
    install = ("install", "dialoop", CHART, "--values=-", "--wait", "--timeout=15m")
    client.run("helm", *install, stdin=json.dumps(release_values()))
    yield client
    if not request.session.testsfailed:
        client.kubectl("delete", "namespace", client.namespace, "--wait=false")


@pytest.fixture(scope="module")
def airflow(cluster):
    with airflow_in(cluster, f"{os.environ['REGISTRY']}/dialoop-airflow:{os.environ['TAG']}") as api:
        yield api


def console(cluster, *command, stdin=None):
    return cluster.kubectl("exec", "--stdin", "deploy/dialoop-console", "--", *command, stdin=stdin or "")


def status(cluster):
    return json.loads(console(cluster, "dialoop", "status", "/project", "--json"))


def put_turn(cluster, conversation, number=0, *, token=None):
    secret = ("secret", "dialoop-api", "--output=go-template={{.data.DIALOOP_API_TOKEN | base64decode}}")
    request = [token or cluster.kubectl("get", *secret), f"{conversation}/turns/{number}", {}]
    return json.loads(console(cluster, "python", "-c", PUT_TURN, stdin=json.dumps(request)))


def await_champion(cluster, version):
    """Until every replica has adopted it, by asking several times in a row."""

    def served():
        return all(put_turn(cluster, fresh_name())[1].get("model_version") == version for _ in range(5))

    until(served, f"version {version} to be served", minutes=5)


def running(cluster, task):
    return cluster.get("pods", f"--selector=task_id={task}", "--field-selector=status.phase=Running")["items"]


def test_the_release_is_ready_before_it_has_a_model(cluster):
    cluster.helm("test", "dialoop", "--logs")
    assert put_turn(cluster, "early")[0] == 503
    assert put_turn(cluster, "early", token="wrong")[0] == 401


def test_a_scheduled_run_finishes_although_a_pod_is_killed_in_mid_step(cluster, airflow):
    (run,) = until(lambda: airflow.runs(TRAIN, "scheduled"), "the scheduler to start a run")
    until(lambda: airflow.state(run) and running(cluster, "train"), "training to start", minutes=30, every=3)
    console(cluster, "python", "-c", AWAIT_CHECKPOINT)
    victims = {pod["metadata"]["name"]: pod["metadata"]["labels"]["map_index"] for pod in running(cluster, "train")}
    cluster.kubectl("delete", "pod", *victims, "--grace-period=0", "--force")
    airflow.finish(run)

    tasks = airflow.tasks(run)
    retried = [task for task in tasks if task["try_number"] > 1]
    assert {(task["task_id"], str(task["map_index"])) for task in retried} == {("train", n) for n in victims.values()}
    assert any("resumes from its checkpoint" in airflow.log(run, task) for task in retried)
    assert {task["task_id"] for task in tasks if task["operator"] != "PodCommand"} == {"request_approval"}
    assert not cluster.get("pods", f"--selector=dag_id={TRAIN}")["items"]
    result = airflow.result(run, "finish")
    assert (result["verdict"], result["model_version"]) == ("better", TRAINED)


def test_the_baseline_is_served_until_a_person_approves_and_the_new_model_after(cluster, airflow):
    await_champion(cluster, BASELINE)
    (run,) = until(lambda: airflow.runs(PROMOTE, "asset_triggered"), "the gate to trigger a promotion")
    details = f"{airflow.path(run)}/taskInstances/approval/-1/hitlDetails"
    until(lambda: airflow.state(run) and "awaiting_input" in {t["state"] for t in airflow.tasks(run)}, "the question")
    assert f"Champion, version {BASELINE} | Version {TRAINED}" in airflow.call("GET", details)["body"]
    assert status(cluster)["champion"] == BASELINE

    reason = "Saves $(HOME) and 5$"  # which Kubernetes must not expand
    airflow.call("PATCH", details, {"chosen_options": ["Approve"], "params_input": {"reason": reason}})
    airflow.finish(run)
    standing = status(cluster)
    assert standing["champion"] == TRAINED
    assert ("admin in Airflow", reason) in [(entry["who"], entry["why"]) for entry in standing["ledger"]]
    await_champion(cluster, TRAINED)


def test_a_conversation_goes_on_through_an_upgrade_that_replaces_every_server(cluster):
    def servers():
        pods = cluster.get("pods", "--selector=app.kubernetes.io/component=serving")["items"]
        return {pod["metadata"]["name"] for pod in pods}

    before, opening = servers(), put_turn(cluster, "long")
    cluster.helm("upgrade", "dialoop", CHART, "--reuse-values", "--set=serving.drainSeconds=3", "--wait")
    until(lambda: servers().isdisjoint(before), "the old servers to end")
    assert put_turn(cluster, "long") == opening
    code, reply = put_turn(cluster, "long", 1)
    assert (code, reply["model_version"]) == (200, TRAINED)
    cluster.helm("test", "dialoop", "--logs")


def test_a_three_day_backfill_moves_no_alias(cluster, airflow):
    before = status(cluster)
    first = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=7)
    days = {"from_date": first.isoformat(), "to_date": (first + timedelta(days=2)).isoformat()}
    airflow.call("POST", "backfills", {"dag_id": TRAIN, **days, "max_active_runs": 1})
    runs = airflow.runs(TRAIN, "backfill")
    ends = [datetime.fromisoformat(run["data_interval_end"]) for run in runs]
    assert ends == [first + timedelta(days=day) for day in (1, 2, 3)]
    for run in runs:
        airflow.finish(run)
        assert airflow.result(run, "finish")["awaits_approval"] is False

    after = status(cluster)
    for alias in ("champion", "challenger", "candidate"):
        assert after[alias] == before[alias]
    assert not any(entry["aliases"] for entry in after["ledger"][len(before["ledger"]) :])
    assert len(airflow.runs(PROMOTE, "asset_triggered")) == 1


def test_a_rollback_reaches_the_servers(cluster):
    console(cluster, "dialoop", "rollback", "/project", "--by", "the test")
    await_champion(cluster, BASELINE)
