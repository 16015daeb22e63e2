"""The DAGs of every project that DIALOOP_PROJECTS lists."""

import os
import re
from pathlib import Path

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from airflow.sdk.exceptions import AirflowFailException

from dialoop.core.errors import InputError
from dialoop.core.settings.project import FILE_NAME, Project, Settings, open_project
from dialoop.core.settings.template import DEMO_FOLDER, project_name
from dialoop.orchestration.dags import project_dags
from dialoop.pipeline.digests import digest_value


def configured_dags() -> dict[str, DAG]:
    """By id. With no project listed, those of the demo, paused."""
    listed = [part.strip() for part in re.split("[:,\n]", os.environ.get("DIALOOP_PROJECTS", "")) if part.strip()]
    if not listed:
        return {dag.dag_id: dag for dag in project_dags(_demo(), paused=True)}
    dags: list[DAG] = []
    owners: dict[str, Path] = {}
    for root in dict.fromkeys(Path(folder).expanduser().resolve() for folder in listed):
        try:
            project = open_project(root)
            if (owner := owners.setdefault(project.settings.name, root)) != root:
                raise InputError(f"{root} and {owner} are both named '{project.settings.name}'. Change one's `name`.")
            dags += project_dags(project)
        except InputError as error:
            dags.append(_misconfigured(root, str(error)))
    return {dag.dag_id: dag for dag in dags}


def _demo() -> Project:
    root = DEMO_FOLDER.resolve()
    if (root / FILE_NAME).exists():
        return open_project(root)
    return Project(root, Settings(task="ecommerce", name=project_name(root)))


def _misconfigured(root: Path, fault: str) -> DAG:
    """Fails every hour with the cause. An import error would also stop the other projects, which share the file."""

    def fail() -> None:
        raise AirflowFailException(fault)

    name = f"dialoop_{project_name(root)}_{digest_value(str(root))[:6]}_misconfigured"
    with DAG(
        name, description=fault[:2000], schedule="@hourly", is_paused_upon_creation=False, tags={"dialoop"}
    ) as dag:
        PythonOperator(task_id="read_settings", python_callable=fail)
    return dag
