"""`kill -9` at a random moment of every step of a real run, which must still give the result of an undisturbed one.

It takes several minutes, so it runs only when named: uv run pytest tests/cli/with_kills.py
"""

import json
import random
import re
import subprocess
import time

from tests.orchestration.small import SMALL
from tests.services import program

from dialoop.core.settings.project import open_project
from dialoop.core.settings.template import write_project
from dialoop.stores.registry import Registry


def launch(folder):
    command = [program("dialoop"), "run", folder, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def without_paths(output):
    return {**json.loads(output), "artifacts": None}


def test_a_run_that_is_killed_in_every_step_ends_as_an_undisturbed_one(tmp_path):
    calm, killed = (write_project(tmp_path / name / "shop", SMALL).parent for name in ("calm", "killed"))
    expected, log = launch(calm).communicate()
    seconds, chance = [float(text) for text in re.findall(r"done in ([\d.]+) s", log)], random.Random(0)
    assert len(seconds) > 10, log
    for jobs_before, duration in enumerate(seconds):
        with launch(killed) as run:
            ends = (line for line in run.stderr if re.search("done in|reused", line))
            for _ in range(jobs_before):
                next(ends)
            time.sleep(chance.uniform(0, duration))
            run.kill()
        registry = Registry(open_project(killed))
        for version in registry.standing().aliases.values():
            registry.check(version)
    assert without_paths(launch(killed).communicate()[0]) == without_paths(expected)
