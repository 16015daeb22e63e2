import subprocess
import sys
from pathlib import Path


def test_operators_and_approval_tasks(airflow_variables):
    cases = Path(__file__).with_name("operator_cases.py")
    subprocess.run([sys.executable, "-m", "pytest", "-p", "no:cacheprovider", cases], env=airflow_variables, check=True)
