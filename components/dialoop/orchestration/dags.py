"""One project's three DAGs: training, promotion, and the analysis of live tests."""

from collections.abc import Mapping
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import Any

from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Asset, CronDataIntervalTimetable, CronTriggerTimetable, Param
from airflow.timetables import interval
from croniter import croniter

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.orchestration.approval import request_approval, review
from dialoop.orchestration.launcher import EVERY_TASK, Launcher
from dialoop.pipeline.graph import upstream
from dialoop.pipeline.step import Resources
from dialoop.steps.plan import plan

_RUN = "--run={{ run_id }}"
_REVIEWED = "ti.xcom_pull(task_ids='review')"
_ANSWER = "ti.xcom_pull(task_ids='approval')"


def project_dags(project: Project, *, paused: bool = False) -> list[DAG]:
    name, platform = project.settings.name, project.settings.platform
    for key in ("schedule", "experiment_schedule"):
        if not croniter.is_valid(expression := getattr(platform, key)):
            raise InputError(f"platform.{key}: '{expression}' is not a cron expression such as '0 3 * * *'.")
    launcher, asset = Launcher(project), Asset(f"dialoop_{name}_awaits_approval")
    shared: dict[str, Any] = {
        "start_date": datetime.combine(platform.start_date, time(), UTC),
        "catchup": False,
        "auto_register": False,  # or Airflow would keep the DAGs of a project that is then found to be misconfigured
        "is_paused_upon_creation": paused,
        "tags": {"dialoop", name},
    }
    dags = [build(project, launcher, asset, shared) for build in (_training, _promotion, _experiment)]
    tasks = {EVERY_TASK, *(task for dag in dags for task in dag.task_ids)}
    if unknown := sorted(platform.resources.keys() - tasks):
        raise InputError(f"platform.resources: there is no task '{unknown[0]}'. Use one of: {', '.join(sorted(tasks))}")
    return dags


def window_end(schedule: str, dag_run: Any, params: Mapping[str, Any]) -> str:
    """A run that is triggered with no date gets the window of the last scheduled run before it."""
    if params.get("window_end"):
        return str(params["window_end"])
    end: datetime | None = dag_run.data_interval_end
    if end is None:
        timetable = interval.CronDataIntervalTimetable(schedule, "UTC")
        end = timetable.infer_manual_data_interval(run_after=dag_run.run_after).end
    return end.isoformat()


def _training(project: Project, launcher: Launcher, asset: Asset, shared: dict[str, Any]) -> DAG:
    schedule, steps = project.settings.platform.schedule, plan(project.settings)
    override = Param(None, type=["null", "string"], format="date-time", description="Instead of the interval's end.")
    with DAG(
        f"dialoop_{project.settings.name}_train",
        description="Learns from the data up to the end of the interval, and compares the result with the champion.",
        schedule=CronDataIntervalTimetable(schedule, "UTC"),
        max_active_runs=1,
        params={"window_end": override},
        user_defined_macros={"window_end": partial(window_end, schedule)},
        **shared,
    ) as dag:
        window = "--window-end={{ window_end(dag_run, params) }}"
        backfill = "--{{ '' if dag_run.run_type == 'backfill' else 'no-' }}backfill"
        start = launcher.task("start", ["start", launcher.directory, _RUN, window, backfill])
        tasks, edges = {}, upstream(steps)
        for step in steps:
            command = ["step", step.name, launcher.directory, _RUN]
            tasks[step.name] = launcher.task(step.name, command, step.resources, step.shards, alone=not step.cached)
            tasks[step.name].set_upstream([tasks[source.name] for source in edges[step.name]] or start)
        leaves = dag.leaves
        finish = launcher.task("finish", ["finish", launcher.directory, _RUN, "--json"])
        finish.set_upstream(leaves)
        finish.set_downstream(_request(asset, "finish", "the offline gate"))
    return dag


def _promotion(project: Project, launcher: Launcher, asset: Asset, shared: dict[str, Any]) -> DAG:
    version, against = (f"{{{{ {_REVIEWED}.{key} }}}}" for key in ("version", "against"))
    with DAG(
        f"dialoop_{project.settings.name}_promote",
        description="Asks a person whether a model that passed its gate or won a live test becomes the champion.",
        schedule=[asset],
        **shared,
    ) as dag:
        reviewed = PythonOperator(task_id="review", python_callable=partial(review, asset))
        approval = ApprovalOperator(
            task_id="approval",
            subject=f"Make version {version} of {project.settings.name} the champion, in place of version {against}?",
            body=f"{{{{ {_REVIEWED}.comparison }}}}",
            params={"reason": Param(None, type=["null", "string"], maxLength=1000, description="For the ledger.")},
            defaults=ApprovalOperator.REJECT,
            response_timeout=timedelta(days=project.settings.platform.approval_days),
        )
        decision = [
            f"--version={version}",
            f"--against={against}",
            f"--by={{{{ {_ANSWER}.responded_by_user.name }}}} in Airflow",
            f"--reason={{{{ {_ANSWER}.params_input.get('reason') or 'Approved in the run ' ~ run_id }}}}",
        ]
        reviewed >> approval >> launcher.task("approve", ["approve", launcher.directory, *decision])
    return dag


def _experiment(project: Project, launcher: Launcher, asset: Asset, shared: dict[str, Any]) -> DAG:
    with DAG(
        f"dialoop_{project.settings.name}_experiment",
        description="Analyses the live A/B test: withdraws a harmful challenger, and sends a winner to approval.",
        schedule=CronTriggerTimetable(project.settings.platform.experiment_schedule, timezone="UTC"),
        allowed_run_types=["scheduled", "manual"],  # it always reads the present, and a backfill must move no alias
        max_active_runs=1,
        **shared,
    ) as dag:
        command = ["experiment", launcher.directory, "--json"]
        launcher.task("experiment", command, Resources(timeout_minutes=30)) >> _request(
            asset, "experiment", "a live test"
        )
    return dag


def _request(asset: Asset, source: str, evidence: str) -> PythonOperator:
    return PythonOperator(
        task_id="request_approval",
        python_callable=partial(request_approval, asset, source, evidence),
        inlets=[asset],
        outlets=[asset],
        retries=2,
    )
