"""The Airflow image as one pod beside a dialoop release, configured by helm/airflow-values.yaml, and its REST API."""

import json
import os
import subprocess
import time
from contextlib import contextmanager

import httpx
import yaml
from tests.platform.control_plane import CHART
from tests.services import HOST, answers, free_port, program

PORT = 8080
PASSWORDS = "/opt/airflow/simple_auth_manager_passwords.json.generated"
# A busy machine is no failure.
PATIENT = {
    "CORE__DAGBAG_IMPORT_TIMEOUT": "600",
    "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "600",
    "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
    "WORKERS__EXECUTION_API_TIMEOUT": "60",
}


def until(condition, what, *, minutes=10, every=2):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + minutes * 60
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {minutes} minutes for {what}."
        time.sleep(every)
    return value


def manifests(image):
    """What the official chart would split over several pods. Its database is a second one in the trial's PostgreSQL."""
    values = yaml.safe_load((CHART.parent / "airflow-values.yaml").read_text())
    account = values["scheduler"]["serviceAccount"]["name"]
    config = {
        "DATABASE__SQL_ALCHEMY_CONN": "postgresql://postgres:$(PGPASSWORD)@dialoop-postgres/airflow",
        "API__HOST": HOST,
        "CORE__EXECUTOR": values["executor"],
        "CORE__PARALLELISM": "4",
        **PATIENT,
        **{f"CORE__{key.upper()}": value for key, value in values["config"]["core"].items()},
    }
    password = {"secretKeyRef": {"name": "dialoop-trial", "key": "postgres-password"}}
    container = {
        "name": "airflow",
        "image": image,
        "env": [
            {"name": "PGPASSWORD", "valueFrom": password},
            *values["env"],
            *({"name": f"AIRFLOW__{key}", "value": value} for key, value in config.items()),
        ],
        "volumeMounts": values["volumeMounts"],
        "resources": {"requests": {"cpu": "300m"}},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    # The release's labels, which the trial stores' network policies admit.
    labels = {"app.kubernetes.io/name": "dialoop", "app.kubernetes.io/instance": "dialoop"}
    spec = {
        "serviceAccountName": account,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
        "volumes": values["volumes"],
    }
    items = [
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "airflow", "labels": labels}, "spec": spec},
    ]
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


class Airflow:
    def __init__(self, url, password):
        self._http = httpx.Client(base_url=url, timeout=120, trust_env=False, headers={"Connection": "close"})
        token = self._http.post("/auth/token", json={"username": "admin", "password": password}).json()["access_token"]
        self._http.headers["Authorization"] = f"Bearer {token}"

    def call(self, method, path, body=None):
        response = self._http.request(method, f"/api/v2/{path}", json=body)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()

    def runs(self, dag, kind):
        return self.call("GET", f"dags/{dag}/dagRuns?run_type={kind}&order_by=run_after")["dag_runs"]

    def tasks(self, run):
        return self.call("GET", f"{self.path(run)}/taskInstances?limit=100")["task_instances"]

    def result(self, run, task):
        return self.call("GET", f"{self.path(run)}/taskInstances/{task}/xcomEntries/return_value")["value"]

    def state(self, run):
        """Raises, with the end of each failed task's log, if the run has failed."""
        state = self.call("GET", self.path(run))["state"]
        assert state != "failed", "\n".join(self.log(run, task) for task in self.tasks(run) if task["state"] == state)
        return state

    def finish(self, run):
        until(lambda: self.state(run) == "success", f"the run {run['dag_run_id']}", minutes=45, every=5)

    def log(self, run, task):
        path = f"{self.path(run)}/taskInstances/{task['task_id']}/logs/{task['try_number']}"
        lines = self.call("GET", f"{path}?map_index={task['map_index']}")["content"]
        return "\n".join(
            [task["task_id"], *(f"{line['event']} {line.get('error_detail', '')}" for line in lines[-80:])]
        )

    @staticmethod
    def path(run):
        return f"dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}"


@contextmanager
def airflow_in(cluster, image):
    cluster.kubectl("exec", "dialoop-postgres-0", "--", "createdb", "airflow")
    cluster.kubectl("create", "--filename=-", stdin=manifests(image))
    cluster.kubectl("wait", "pod/airflow", "--for=condition=Ready", "--timeout=10m")
    health = f"import httpx; httpx.get('http://{HOST}:{PORT}/api/v2/monitor/health').raise_for_status()"
    until(
        lambda: cluster.run("kubectl", "exec", "airflow", "--", "python", "-c", health, check=False).returncode == 0,
        "Airflow's API",
        every=5,
    )
    port = free_port()
    url = f"http://{HOST}:{port}"
    command = [program("kubectl"), "--namespace", cluster.namespace, "port-forward", "pod/airflow", f"{port}:{PORT}"]
    environment = {**os.environ, "KUBECONFIG": cluster.kubeconfig}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as forward:
        try:
            until(lambda: answers(f"{url}/api/v2/monitor/health"), "the forwarded port")
            yield Airflow(url, json.loads(cluster.kubectl("exec", "airflow", "--", "cat", PASSWORDS))["admin"])
        finally:
            forward.terminate()
