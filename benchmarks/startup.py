"""Times `dialoop --help`, a run with nothing to do, and the parsing of dags/.

python -m benchmarks.startup [DIR]      DIR is a project whose run has finished; by default a demo is made first
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 7
DIALOOP = Path(sys.executable).with_name("dialoop")
PARSE = """
import time
from airflow.dag_processing.dagbag import DagBag
wall, cpu = time.perf_counter(), time.process_time()
bag = DagBag()
assert len(bag.dags) == 3, bag.import_errors
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command(*arguments):
    wall, cpu = time.perf_counter(), children_seconds()
    subprocess.run([DIALOOP, *arguments], check=True, capture_output=True)
    return time.perf_counter() - wall, children_seconds() - cpu


def parse(project, home):
    variables = {
        "AIRFLOW_HOME": home,
        "AIRFLOW__CORE__DAGS_FOLDER": str(Path(__file__).parents[1] / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "DIALOOP_PROJECTS": str(project),
    }
    output = subprocess.check_output([sys.executable, "-c", PARSE], env=os.environ | variables, text=True)
    return tuple(map(float, output.splitlines()[-1].split()))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(sys.argv[1] if len(sys.argv) > 1 else f"{scratch}/demo").resolve()
        command("run" if len(sys.argv) > 1 else "demo", project)
        print(f"{'median of ' + str(REPEATS):<40} wall s (least to most)   CPU s   target")
        for title, target, measure in [
            ("dialoop --help", 0.3, lambda: command("--help")),
            ("dialoop run, with nothing to do", 2, lambda: command("run", project)),
            ("parse dags/, once Airflow is imported", 2, lambda: parse(project, scratch)),
        ]:
            walls, cpus = zip(*(measure() for _ in range(REPEATS)), strict=True)
            spread = f"{statistics.median(walls):.2f} ({min(walls):.2f} to {max(walls):.2f})"
            print(f"{title:<40} {spread:<24} {statistics.median(cpus):<7.2f} {target}")


if __name__ == "__main__":
    main()
