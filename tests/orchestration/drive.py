"""Runs the DAGs that the arguments name with `dag.test()`, and writes how each task ended to a JSON file."""

import json
import sys
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag
from airflow.utils.db import initdb


def ends(dag):
    instances = dag.test().get_task_instances()
    return {
        "tasks": [[one.task_id, str(one.state), one.try_number] for one in instances],
        "result": instances[0].xcom_pull(task_ids="finish"),
    }


initdb()
file, *names = sys.argv[1:]
bag = DagBag()
Path(file).write_text(json.dumps({name: ends(bag.dags[name]) for name in names}))
