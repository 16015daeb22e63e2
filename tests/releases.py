"""Projects whose registry is filled by the real gate, from small bundles that hold no network."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest

from dialoop.agent.bundle import FORMAT, Manifest
from dialoop.core.records import Corpus
from dialoop.core.settings.project import Project, open_project
from dialoop.core.verdict import Interval, Verdict
from dialoop.pipeline.step import Job, Run
from dialoop.steps.release import release_steps

START = datetime(2026, 3, 1, tzinfo=UTC)


def write_small_bundle(folder, role, weights, catalogue=None, schema=None):
    for part in ("policy", "assets"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "policy/weights").write_text(weights)
    if schema:
        (folder / "assets/schema.json").write_text(schema)
    if catalogue:
        catalogue.write(folder / "assets")
    files = {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.glob("*/*")
    }
    family = "logs" if catalogue else "slots"
    manifest = Manifest(format=FORMAT, family=family, role=role, lineage={}, files=files, references=[])
    (folder / "manifest.json").write_text(manifest.model_dump_json())


def small_verdict(verdict="better", **fields):
    return Verdict(
        verdict=verdict,
        reason=f"It is {verdict}.",
        method="paired goals",
        metric="success",
        baseline=Interval(value=0.6, low=0.58, high=0.62),
        candidate=Interval(value=0.9, low=0.89, high=0.91),
        difference=Interval(value=0.3, low=0.28, high=0.32),
        **fields,
    )


@dataclass
class Releases:
    project: Project

    @property
    def registry(self):
        from dialoop.stores.registry import Registry

        return Registry(self.project)

    def with_settings(self, *overrides):
        return Releases(open_project(self.project.root, overrides))

    def job(self, weights, verdict="better", *, users=("ann",), backfill=False):
        """The gate's job for a candidate. Equal weights make equal bundles."""
        step = release_steps("skills", ["policy"])[0]
        inputs = {name: self.project.root / "inputs" / name for name in (*step.inputs, "release")}
        for folder in inputs.values():
            folder.mkdir(parents=True, exist_ok=True)
        if champion := self.registry.champion():
            self.registry.download(champion, inputs["champion"])
        else:
            write_small_bundle(inputs["champion"], "baseline", "imitation")
        write_small_bundle(inputs["candidate"], "candidate", weights)
        small_verdict(verdict).write(inputs["verdict"])
        (inputs["curves.policy"] / "curves.json").write_text(json.dumps({"success": [[100, 0.5], [200, 0.9]]}))
        rows = [{"conversation_id": f"chat-{user}", "user_id": user, "started_at": START} for user in users]
        Corpus.from_rows(rows, []).write(inputs["corpus"])
        return Job(
            self.project,
            Run(f"run-{weights}", champion=champion, backfill=backfill),
            step,
            shard=0,
            inputs={name: [inputs[name]] for name in step.inputs},
            digests=dict.fromkeys(step.inputs, "digest"),
            outputs={"release": inputs["release"]},
            checkpoints=None,
            memo=None,
            progress=lambda done, total: None,
        )

    def gate(self, *arguments, **options):
        from dialoop.steps import gate

        gate.run(job := self.job(*arguments, **options))
        return job.summary

    def mlflow(self):
        """What MLflow's UI talks to."""
        from mlflow import MlflowClient

        address = self.project.settings.stores.mlflow or f"sqlite:///{self.project.root}/mlflow/mlflow.db"
        return MlflowClient(address, address)

    def aliases(self):
        found = self.mlflow().get_registered_model(self.project.settings.name).aliases
        return {alias: str(version) for alias, version in found.items()}


def new_releases(folder: Path, settings="task: ecommerce"):
    folder.mkdir(exist_ok=True)
    (folder / "dialoop.yaml").write_text(settings)
    return Releases(open_project(folder))


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    releases = new_releases(tmp_path_factory.mktemp("first"))
    releases.gate("first")
    return releases.project.root


@pytest.fixture
def releases(first_release, tmp_path):
    """A copy of a project after its first run: version 1 is the champion, and version 2 the challenger."""
    return Releases(open_project(shutil.copytree(first_release, tmp_path / "project")))


@pytest.fixture
def command(capsys):
    """Runs a dialoop command in this process, and gives its exit code and all that it printed."""

    def call(*arguments):
        from dialoop.cli.main import main

        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return ended.value.code, printed.err if ended.value.code else printed.out

    return call
