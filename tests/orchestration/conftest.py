"""Airflow takes over a process's logging when it is imported, so these tests only ever run it in others."""

import os
import sys
from pathlib import Path

import pytest
from tests.platform.airflow_pod import PATIENT

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def airflow_variables(tmp_path_factory):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    inherited.pop("DIALOOP_PROJECTS", None)
    return {
        **inherited,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(REPOSITORY), os.environ.get("PYTHONPATH")])),
        "AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")),
        "AIRFLOW__CORE__DAGS_FOLDER": str(REPOSITORY / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        **{f"AIRFLOW__{key}": value for key, value in PATIENT.items()},
    }
