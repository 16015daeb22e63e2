"""A real run meets a fault at a random moment of every job, and must still end as an undisturbed one does.

It takes several minutes, so it runs only when named: uv run pytest tests/reliability/with_faults.py
"""

import json
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from tests.orchestration.small import SMALL
from tests.reliability.relay import Relay
from tests.services import program

from dialoop.cli.main import main
from dialoop.core.settings.project import Settings, open_project
from dialoop.core.settings.template import write_project
from dialoop.steps.plan import plan
from dialoop.stores.registry import Registry

SEED = int(os.environ.get("FAULT_SEED", 0))
# Each run is a fork of one process that has imported the steps, so that a fault falls in their work, not in imports.
FORKS = multiprocessing.get_context("forkserver")
LIBRARIES = ["great_expectations", "mlflow", "torch_geometric.nn", "transformers.models.bert.modeling_bert"]
FORKS.set_forkserver_preload([*(step.entry.partition(":")[0] for step in plan(Settings(**SMALL))), *LIBRARIES])


def _command(folder, variables, pipe):
    os.environ.update(variables)
    tempfile.tempdir = None
    for stream in (1, 2):
        os.dup2(pipe.fileno(), stream)
    main(["run", str(folder), "--json"])


class Run:
    """`dialoop run`, in a process of its own."""

    def __init__(self, folder):
        reader, writer = FORKS.Pipe(duplex=False)
        self.process = FORKS.Process(target=_command, args=(folder, dict(os.environ), writer))
        self.process.start()
        self.lines, self._output = [], os.fdopen(os.dup(reader.fileno()))

    def pass_jobs(self, count):
        while count and (line := self._output.readline()):
            self.lines.append(line)
            count -= bool(re.search("done in|reused", line))

    def end(self):
        self.lines += self._output.readlines()
        self.process.join()
        return self.process.exitcode

    def result(self):
        assert self.end() == 0, "".join(self.lines)
        result = json.loads(self.lines[-1])
        return {**result, "artifacts": Path(result["artifacts"]["turn_labels"]).read_bytes().hex()}


def models(folder):
    """Each alias's bundle, checked. By content, since MLflow never uses a version's number twice."""
    registry = Registry(open_project(folder))
    for version in (aliases := registry.standing().aliases).values():
        registry.check(version)
    return {alias: registry.version(version).digest for alias, version in aliases.items()}


def outcome(run, folder):
    return {**run.result(), "model_version": models(folder)}


def disturb(folder, calm, fault, code):
    """`fault(run)` is a context in which the run goes on to its end."""
    chance, failures = random.Random(SEED), 0
    for jobs_before, seconds in enumerate(calm["seconds"]):
        run = Run(folder)
        run.pass_jobs(jobs_before)
        time.sleep(chance.uniform(0, seconds))
        with fault(run):
            ended = run.end()
        assert ended in (0, code) and "Traceback" not in "".join(run.lines), "".join(run.lines)
        failures += ended == code
        models(folder)
    assert failures > len(calm["seconds"]) / 2
    assert outcome(Run(folder), folder) == calm["outcome"]


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    run = Run(folder := write_project(tmp_path_factory.mktemp("calm") / "shop", SMALL).parent)
    ended = outcome(run, folder)
    return {"outcome": ended, "seconds": [float(s) for s in re.findall(r"done in ([\d.]+) s", "".join(run.lines))]}


def test_kill_9(calm, tmp_path):
    @contextmanager
    def kill(run):
        run.process.kill()
        yield

    disturb(write_project(tmp_path / "shop", SMALL).parent, calm, kill, -9)


def test_an_outage_of_s3_and_mlflow(calm, tmp_path, s3_server, s3_bucket, mlflow_server, monkeypatch):
    @contextmanager
    def outage(run):
        s3.fail(way="done but unanswered")
        mlflow.fail(way="done but unanswered")
        yield
        s3.mend()
        mlflow.mend()

    with Relay(s3_server) as s3, Relay(mlflow_server) as mlflow:
        monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
        stores = {"artifacts": s3_bucket, "mlflow": mlflow.url}
        disturb(write_project(tmp_path / "shop", {**SMALL, "stores": stores}).parent, calm, outage, 1)


def test_two_runs_at_once(calm, tmp_path):
    folder = write_project(tmp_path / "shop", SMALL).parent
    runs = Run(folder), Run(folder)
    assert [outcome(run, folder) for run in runs] == [calm["outcome"]] * 2
    assert len(Registry(open_project(folder)).versions()) == 2


def test_a_full_disk(calm, tmp_path):
    """A real one: a small file system that only the script below can see."""
    command = [program("unshare"), "--map-root-user", "--mount", sys.executable, "-m", "tests.reliability.with_faults"]
    subprocess.run([*command, tmp_path], input=json.dumps(calm), text=True, check=True)


def on_a_small_disk(disk, calm):
    @contextmanager
    def fill(run):
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(1 << 20))
        yield
        (disk / "ballast").unlink()

    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
    tempfile.gettempdir()  # this process keeps its own
    os.environ["TMPDIR"] = str(disk)
    disturb(write_project(disk / "shop", SMALL).parent, calm, fill, 1)


if __name__ == "__main__":
    on_a_small_disk(Path(sys.argv[1]), json.load(sys.stdin))
