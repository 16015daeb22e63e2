"""Parses dags/ as Airflow does, and writes what it finds to the JSON file that the first argument names."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from airflow.dag_processing.dagbag import DagBag
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.serialization.serialized_objects import DagSerialization
from kubernetes.client import ApiClient

NOON = datetime(2026, 3, 5, 12, tzinfo=UTC)
END = datetime(2026, 3, 2, tzinfo=UTC)
RUNS = {
    "scheduled": ("scheduled", END, {}),
    "backfill": ("backfill", END, {}),
    "dateless": ("manual", None, {}),
    "chosen": ("manual", END, {"window_end": "2026-01-01T06:00:00Z"}),
}


def describe_task(task):
    shards = task.expand_input.value["shard"] if task.is_mapped else None
    one = task.unmap({"shard": 0}) if task.is_mapped else task
    pod = one.build_pod_request_obj(dry_run=True) if isinstance(one, KubernetesPodOperator) else None
    return {
        "operator": type(one).__name__,
        "upstream": sorted(task.upstream_task_ids),
        "shards": shards,
        "at_once": task.max_active_tis_per_dag,
        "retries": task.retries,
        "timeout": task.execution_timeout and task.execution_timeout.total_seconds(),
        "outlets": [asset.name for asset in task.outlets],
        "pod": ApiClient().sanitize_for_serialization(pod),
    }


def start_arguments(dag, run_type, end, params):
    run = SimpleNamespace(run_type=run_type, data_interval_end=end, run_after=NOON)
    context, task = {"dag_run": run, "params": params, "run_id": "R"}, dag.get_task("start")
    return task.render_template(task.arguments, context)


def describe(dag):
    stored = DagSerialization.deserialize_dag(DagSerialization.serialize_dag(dag))
    return {
        "paused": dag.is_paused_upon_creation,
        "description": dag.description,
        "timetable": stored.timetable.summary,
        "assets": [asset.name for asset in dag.schedule] if isinstance(dag.schedule, list) else [],
        "allowed": dag.allowed_run_types and sorted(kind.value for kind in dag.allowed_run_types),
        "tasks": {task.task_id: describe_task(task) for task in dag.tasks},
        "starts": {name: start_arguments(dag, *run) for name, run in RUNS.items() if dag.has_task("start")},
    }


bag = DagBag()
found = {"errors": bag.import_errors, "modules": sorted(sys.modules)}
Path(sys.argv[1]).write_text(json.dumps({**found, "dags": {name: describe(dag) for name, dag in bag.dags.items()}}))
