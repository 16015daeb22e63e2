"""Runs the tutorial's commands as they are written, but for the port."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from benchmarks.serving import Replica
from tests.cli.calling import call

from dialoop.tasks.logs.catalogue_file import CatalogueFile

TUTORIAL = Path(__file__).parents[2] / "docs" / "own-logs.md"


def test_the_tutorial_leads_from_a_csv_file_to_a_served_bot(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DIALOOP__OFFLINE__LEARNERS", "[cql]")  # one learner, to keep the suite short
    lines = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.S)).splitlines()
    serving = lines.index("dialoop serve bot --port 8000")
    for line in lines[:serving]:
        code, _, error = call(capfd, *shlex.split(line)[1:])
        assert code == 0, f"{line}\n{error}"
    with Replica(tmp_path / "bot") as server:
        requests = [shlex.split(line.replace("http://127.0.0.1:8000", server.url)) for line in lines[serving + 1 :]]
        first, second, _ = (
            subprocess.run([*request, "--fail", "--noproxy", "*"], check=True, capture_output=True).stdout
            for request in requests
        )
    approved = {text for entry in CatalogueFile(Path("bot")).entries.actions for text in entry.approved}
    assert json.loads(first)["text"] in approved
    assert json.loads(second)["captured"] == {"phone": "415-555-0132"}
    assert not [file for file in Path("bot").rglob("*") if file.is_file() and b"415-555-0132" in file.read_bytes()]
