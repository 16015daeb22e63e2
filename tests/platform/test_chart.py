"""The chart, linted, rendered and installed against a real API server. No pod runs here; see end_to_end.py."""

import base64
import dataclasses
import json
import tomllib

import pytest
import yaml
from tests.platform.control_plane import CHART, Client, api_server
from tests.services import fresh_name

from dialoop.core.settings.project import open_project

OWN_STORES = {
    "stores": {
        "s3": {"url": "s3://models/bots", "endpoint": "https://s3.example.com"},
        "mlflow": {"url": "https://mlflow.example.com"},
        "redis": {"urlSecret": "redis"},
    },
    "trial": {"enabled": False},
}
PLACED = {
    "secrets": ["keys"],
    "env": {"RETRIES": "3"},
    "podAnnotations": {"team": "bots"},
    "serviceAccountAnnotations": {"identity": "bots"},
    "nodeSelector": {"pool": "bots"},
    "tolerations": [{"key": "pool", "operator": "Exists"}],
}
EVERY_OPTION = {
    **OWN_STORES,
    "images": {"registry": "registry.example.com/ml", "tag": "1.20", "pullSecrets": ["pull"]},
    "api": {"existingSecret": "tokens"},
    "serving": {**PLACED, "autoscaling": {"enabled": False}, "disruptionBudget": {"maxUnavailable": "25%"}},
    "jobs": {**PLACED, "launchers": [{"name": "scheduler", "namespace": "airflow"}]},
    "ingress": {"enabled": True, "className": "public", "host": "bot.example.com", "tlsSecret": "tls"},
    "networkPolicy": {"clients": [{"namespaceSelector": {"matchLabels": {"team": "web"}}}]},
}
OFFLINE = Client("/dev/null")


def render(values, client=OFFLINE, release="dialoop"):
    return client.run("helm", "template", release, CHART, "--values=-", stdin=json.dumps(values), check=False)


def resources(values):
    done = render(values)
    assert done.returncode == 0, done.stderr
    return {(one["kind"], one["metadata"]["name"]): one for one in yaml.safe_load_all(done.stdout) if one}


def job_pod(rendered):
    (project,) = (one for one in yaml.safe_load_all(rendered) if one and one["kind"] == "ConfigMap")
    pod = yaml.safe_load(project["data"]["pod-template.yaml"])
    pod["metadata"]["name"] = "step"
    return pod


@pytest.fixture(scope="module")
def admin():
    with api_server() as server:
        yield server.client


@pytest.fixture
def cluster(admin):
    client = dataclasses.replace(admin, namespace=fresh_name())
    client.create_namespace()
    client.kubectl("create", "serviceaccount", "default")  # no controller runs to do it
    return client


def test_it_lints():
    OFFLINE.helm("lint", "--strict", CHART)


@pytest.mark.parametrize(
    ("release", "values"),
    [("dialoop", {}), ("shop", EVERY_OPTION), ("a" * 53, {"stores": {"redis": {"url": "redis://redis:6379/1"}}})],
    ids=["defaults", "every option", "longest name"],
)
def test_the_api_server_accepts_every_resource_and_finds_every_pod_restricted(cluster, release, values):
    rendered = render(values, cluster, release).stdout
    manifests = f"{rendered}\n---\n{json.dumps(job_pod(rendered))}"
    cluster.kubectl("create", "--filename=-", "--validate=strict", "--warnings-as-errors", stdin=manifests)
    kinds = {one["kind"] for one in cluster.get("deploy,service,pdb,networkpolicy,pod")["items"]}
    assert kinds == {"Deployment", "Service", "PodDisruptionBudget", "NetworkPolicy", "Pod"}


def test_secrets_are_random_and_survive_an_upgrade_and_a_reinstall(cluster):
    def secrets():
        return [one["data"] for one in cluster.get("secret", "dialoop-api", "dialoop-trial")["items"]]

    cluster.helm("install", "dialoop", CHART)
    first = secrets()
    values = [base64.b64decode(value) for secret in first for value in secret.values()]
    assert len(set(values)) == len(values) and min(map(len, values)) >= 40
    cluster.helm("upgrade", "dialoop", CHART, "--set=service.port=8080")
    assert secrets() == first
    cluster.helm("uninstall", "dialoop")
    cluster.helm("install", "dialoop", CHART)
    assert secrets() == first


def test_airflow_may_run_pods_here_and_a_job_may_do_nothing(cluster):
    def may(account, *action):
        user = f"system:serviceaccount:{cluster.namespace}:{account}"
        return cluster.run("kubectl", "auth", "can-i", *action, "--as", user, check=False).stdout.strip() == "yes"

    cluster.helm("install", "dialoop", CHART)
    airflow = yaml.safe_load((CHART.parent / "airflow-values.yaml").read_text())["scheduler"]["serviceAccount"]["name"]
    assert may(airflow, "create", "pods") and may(airflow, "get", "pods", "--subresource=log")
    assert not may(airflow, "create", "pods", "--namespace=default")
    assert not may(airflow, "create", "pods", "--subresource=exec")
    assert not may(airflow, "get", "secrets")
    assert not may("dialoop-job", "list", "pods")


def test_a_pod_reads_the_project_as_it_was_given_with_the_stores_of_the_values(tmp_path, monkeypatch):
    files = {"catalogue.yaml": "  reply: '{{ not a template }}'\r\n\tdéjà\n\n"}
    settings = "task: ecommerce # mine\ntraining: {turns: 3000000}\nstores: {mlflow: 'http://laptop'}\n"
    made = resources({**OWN_STORES, "project": {"settings": settings, "files": files}})
    project = made["ConfigMap", "dialoop-project"]["data"]
    assert project.items() >= {"dialoop.yaml": settings, **files}.items()
    assert not any(kind == "StatefulSet" for kind, _ in made)

    (tmp_path / "dialoop.yaml").write_text(settings)
    for variable in made["Deployment", "dialoop"]["spec"]["template"]["spec"]["containers"][0]["env"]:
        monkeypatch.setenv(variable["name"], variable.get("value", "redis://from-a-secret"))
    read = open_project(tmp_path).settings
    assert (read.stores.artifacts, read.stores.mlflow) == ("s3://models/bots", "https://mlflow.example.com")
    assert read.stores.redis == "redis://from-a-secret"
    assert read.serving.start_empty and read.serving.drain_seconds == 5


def test_new_settings_replace_the_servers():
    before, after = (
        resources({"project": {"settings": f"task: {task}"}})["Deployment", "dialoop"]["spec"]["template"]
        for task in ("ecommerce", "logs")
    )
    assert before != after


def test_the_service_monitor_scrapes_the_service_with_the_token():
    made = resources({"serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}}})
    monitor, service = made["ServiceMonitor", "dialoop"], made["Service", "dialoop"]
    (endpoint,) = monitor["spec"]["endpoints"]
    credentials = endpoint["authorization"]["credentials"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert endpoint["port"] == service["spec"]["ports"][0]["name"]
    assert credentials["key"] in made["Secret", credentials["name"]]["data"]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"serving": {"replica": 3}}, "replica"),
        ({"trial": {"enabled": False}}, "url is empty"),
        ({"stores": {"redis": {"url": "redis://:password@redis"}}}, "/stores/redis/url"),
        ({"stores": {"s3": {"url": "/data"}}}, "/stores/s3/url"),
        ({"ingress": {"enabled": True}}, "ingress.host"),
        ({"project": {"files": {"dialoop.yaml": ""}}}, "dialoop.yaml"),
    ],
)
def test_wrong_values_are_refused_by_name(values, named):
    done = render(values)
    assert done.returncode and named in done.stderr


def test_the_versions_are_those_of_the_lock():
    lock = tomllib.loads((CHART.parents[1] / "uv.lock").read_text())
    versions = {package["name"]: package["version"] for package in lock["package"]}
    airflow = yaml.safe_load((CHART.parent / "airflow-values.yaml").read_text())
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == versions["dialoop"]
    assert airflow["images"]["airflow"]["tag"] == versions["dialoop"]
    assert airflow["airflowVersion"] == versions["apache-airflow"]
