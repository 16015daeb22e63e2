"""`dialoop demo` outside the checkout, with the libraries that a new user would get and no lock.

It downloads them, so it runs only when named: uv run pytest tests/reliability/with_install.py
"""

import json
import os
import subprocess
from pathlib import Path

from tests.services import program

REPOSITORY = Path(__file__).parents[2]
SMALL = {
    "DATA__DIALOGUES": "300",
    "TRAINING__ROUNDS": "1",
    "TRAINING__TURNS": "50000",
    "EVALUATION__DIALOGUES": "500",
    "UNDERSTANDING__ENABLED": "false",
}


def test_the_demo_runs_from_a_wheel_and_from_a_git_url(tmp_path):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {f"DIALOOP__{key}": value for key, value in SMALL.items()} | {"VIRTUAL_ENV": f"{tmp_path}/.venv"}

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=variables, check=True, stdout=subprocess.PIPE).stdout

    uv = program("uv")
    run(uv, "build", REPOSITORY, "--out-dir=dist")  # by way of the source archive
    run(uv, "venv")
    results = []
    for source in (*tmp_path.glob("dist/*.whl"), f"git+{REPOSITORY.as_uri()}"):
        run(uv, "pip", "install", "--reinstall-package=dialoop", source)
        results.append(json.loads(run(".venv/bin/dialoop", "demo", "--json")))
    assert results[0] == results[1]
    assert results[0]["candidate"]["value"] > results[0]["baseline"]["value"]
    assert Path(results[0]["artifacts"]["report"]).is_relative_to(tmp_path / "dialoop-demo")
    assert b"airflow" not in run(uv, "pip", "list")
