import json
import subprocess
import sys

import pytest
import yaml

from dialoop.core.settings.project import open_project
from dialoop.core.settings.template import write_project
from dialoop.steps.plan import plan

SPOT = {"key": "spot", "operator": "Exists", "tolerationSeconds": 30}
TEMPLATE = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"namespace": "ml"},
    "spec": {
        "serviceAccountName": "jobs",
        "nodeSelector": {"pool": "batch"},
        "tolerations": [SPOT],
        "containers": [{"name": "base", "image": "jobs:cpu", "envFrom": [{"configMapRef": {"name": "stores"}}]}],
    },
}
PLATFORM = {
    "pod_template": "pod.yaml",
    "secrets": ["s3-keys"],
    "retries": 4,
    "gpu": {"enabled": True, "image": "jobs:cuda", "node_selector": {"accelerator": "l4"}},
    "resources": {"all": {"cpus": 0.5}, "train": {"cpus": 8, "timeout_minutes": 600}, "train.2": {"gpu": False}},
}
PROJECTS = {
    "shop": {"task": "ecommerce", "training": {"seeds": 3, "rounds": 2}, "platform": PLATFORM},
    "leads": {"task": "logs", "encoder": {"shards": 2}, "stores": {"redis": "redis://:hunter2@127.0.0.1"}},
    "laptop": {"task": "ecommerce", "platform": {"launcher": "local", "schedule": "0 3 * * 1"}},
    "twin": {"task": "ecommerce", "name": "shop"},
    "cron": {"task": "ecommerce", "platform": {"schedule": "nightly"}},
    "typo": {"task": "ecommerce", "platform": {"resources": {"trian": {"cpus": 2}}}},
    "lost": {"task": "ecommerce", "platform": {"pod_template": "absent.yaml"}},
}


def parse(folder, variables):
    command = [sys.executable, "-m", "tests.orchestration.describe", folder / "found.json"]
    subprocess.run(command, env=variables, cwd=folder, check=True)
    found = json.loads((folder / "found.json").read_text())
    assert found["errors"] == {}
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    for name, given in PROJECTS.items():
        write_project(folder / name, given)
    (folder / "shop" / "pod.yaml").write_text(yaml.safe_dump(TEMPLATE))
    return folder


@pytest.fixture(scope="module")
def found(folder, airflow_variables):
    return parse(folder, {**airflow_variables, "DIALOOP_PROJECTS": ":".join([*PROJECTS, "absent", "./shop"])})


def tasks(found, dag):
    return found["dags"][f"dialoop_{dag}"]["tasks"]


def test_with_no_project_the_demos_dags_are_built_paused(tmp_path, airflow_variables):
    dags = parse(tmp_path, airflow_variables)["dags"]
    assert {name: dag["paused"] for name, dag in dags.items()} == {
        f"dialoop_dialoop-demo_{kind}": True for kind in ("train", "promote", "experiment")
    }


def test_parsing_loads_no_library_of_the_jobs(found):
    assert not {"torch", "mlflow", "feast", "great_expectations", "transformers", "sklearn"} & set(found["modules"])


@pytest.mark.parametrize(
    ("name", "operator"), [("shop", "PodCommand"), ("leads", "PodCommand"), ("laptop", "LocalCommand")]
)
def test_each_step_is_a_task_that_waits_for_the_writers_of_its_inputs(found, folder, name, operator):
    steps, built = plan(open_project(folder / name).settings), tasks(found, f"{name}_train")
    assert built.keys() == {"start", *(step.name for step in steps), "finish", "request_approval"}
    for step in steps:
        writers = [other.name for other in steps if set(other.outputs.values()) & set(step.inputs.values())]
        assert (built[step.name]["operator"], built[step.name]["upstream"]) == (operator, sorted(writers) or ["start"])
    assert "report" in built["finish"]["upstream"]


def test_seeds_and_encoding_shards_are_mapped_tasks(found):
    assert [tasks(found, "shop_train")[name]["shards"] for name in ("train", "train.2", "gate")] == [[0, 1, 2]] * 2 + [
        None
    ]
    assert tasks(found, "leads_train")["encode"]["shards"] == [0, 1]


def test_a_backfills_runs_take_turns_at_the_registry(found):
    assert [tasks(found, "shop_train")[name]["at_once"] for name in ("gate", "train")] == [1, None]


def test_a_gpu_step_adds_its_needs_to_the_template(found):
    task = tasks(found, "shop_train")["train"]
    spec, (container,) = task["pod"]["spec"], task["pod"]["spec"]["containers"]
    assert [*container["command"], *container["args"][:3]] == ["dialoop", "step", "train", "/project"]
    assert container["resources"]["limits"] == container["resources"]["requests"]
    assert container["resources"]["limits"].items() >= {"cpu": "8000m", "nvidia.com/gpu": "1"}.items()
    assert {"name": "OMP_NUM_THREADS", "value": "8"} in container["env"]
    assert container["envFrom"] == [{"configMapRef": {"name": "stores"}}, {"secretRef": {"name": "s3-keys"}}]
    assert (container["image"], spec["nodeSelector"]) == ("jobs:cuda", {"pool": "batch", "accelerator": "l4"})
    assert spec["tolerations"] == [SPOT, {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}]
    assert (task["pod"]["metadata"]["namespace"], spec["serviceAccountName"], task["retries"]) == ("ml", "jobs", 4)
    assert 600 * 60 < spec["activeDeadlineSeconds"] < task["timeout"]


@pytest.mark.parametrize(("name", "cpu"), [("gate", "500m"), ("train.2", "8000m")])
def test_other_steps_stay_off_the_gpu_nodes(found, name, cpu):
    spec = tasks(found, "shop_train")[name]["pod"]["spec"]
    (container,) = spec["containers"]
    assert (container["resources"]["limits"].keys(), container["resources"]["limits"]["cpu"]) == (
        {"cpu", "memory"},
        cpu,
    )
    assert (container["image"], spec["nodeSelector"], spec["tolerations"]) == ("jobs:cpu", {"pool": "batch"}, [SPOT])


def test_without_a_template_a_pod_is_restricted_and_holds_no_password(found):
    spec = tasks(found, "leads_train")["ingest"]["pod"]["spec"]
    assert {"name": "project", "configMap": {"name": "dialoop-leads"}} in spec["volumes"]
    assert (spec["securityContext"]["runAsNonRoot"], spec["automountServiceAccountToken"]) == (True, False)
    assert spec["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
    assert "hunter2" not in json.dumps(found["dags"])


def test_every_kind_of_run_is_given_an_explicit_window(found):
    starts = {name: arguments[-2:] for name, arguments in found["dags"]["dialoop_shop_train"]["starts"].items()}
    assert starts == {
        "scheduled": ["--window-end=2026-03-02T00:00:00+00:00", "--no-backfill"],
        "backfill": ["--window-end=2026-03-02T00:00:00+00:00", "--backfill"],
        "dateless": ["--window-end=2026-03-05T00:00:00+00:00", "--no-backfill"],
        "chosen": ["--window-end=2026-01-01T06:00:00Z", "--no-backfill"],
    }
    weekly = found["dags"]["dialoop_laptop_train"]
    assert (weekly["timetable"], weekly["starts"]["dateless"][-2]) == (
        "0 3 * * 1",
        "--window-end=2026-03-02T03:00:00+00:00",
    )


def test_gates_and_live_tests_reach_the_approval_through_one_asset(found):
    promotion = found["dags"]["dialoop_shop_promote"]
    for source in ("shop_train", "shop_experiment"):
        assert tasks(found, source)["request_approval"]["outlets"] == promotion["assets"] != []
    assert promotion["tasks"]["approve"]["upstream"] == ["approval"]
    assert promotion["tasks"]["approval"]["operator"] == "ApprovalOperator"
    assert "backfill" not in found["dags"]["dialoop_shop_experiment"]["allowed"]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("twin", "are both named 'shop'"),
        ("cron", "'nightly' is not a cron expression"),
        ("typo", "there is no task 'trian'"),
        ("lost", "absent.yaml cannot be read"),
        ("absent", "dialoop.yaml does not exist"),
    ],
)
def test_a_misconfigured_project_gets_one_dag_that_names_the_fault(found, name, fault):
    (dag,) = (dag for dag_id, dag in found["dags"].items() if dag_id.startswith(f"dialoop_{name}_"))
    assert fault in dag["description"]
