"""A project's models in MLflow: their versions, their bundles, and which of them may be served."""

import getpass
import logging
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock
from mlflow.entities import Metric, Param
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from dialoop.agent.bundle import bundle_digest, check_files
from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.stores import decisions
from dialoop.stores.ledger import Decision, Ledger, is_absent
from dialoop.stores.standing import ALIASES, Experiment, Standing, Traffic

# MLflow's own defaults wait for minutes on a server that is down.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
logging.getLogger("mlflow").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Version:
    number: str
    role: str
    digest: str
    created_at: datetime
    run_id: str  # MLflow's


@dataclass(frozen=True)
class Deployment:
    """What a server may serve now."""

    champion: str | None  # None before the first run
    challenger: str | None  # may run in shadow; it answers users only within `experiment`
    experiment: Experiment | None
    alert: str | None  # an alias asks for something that the evidence does not allow


@dataclass(frozen=True)
class Record:
    """What is kept beside a bundle."""

    parameters: Mapping[str, Any] = field(default_factory=dict)
    curves: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # series -> [[x, y], ...]
    tags: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[Path] = ()


def whoami() -> str:
    with suppress(KeyError, OSError):  # a pod's user need not have a name
        return f"{getpass.getuser()}@{socket.gethostname()}"
    return socket.gethostname()


class Registry:
    """Connects on first use. Reading an embedded registry that does not exist yet creates nothing."""

    def __init__(self, project: Project) -> None:
        self.name, self._settings = project.settings.name, project.settings
        self._address = project.settings.stores.mlflow
        self._folder = project.root / "mlflow"
        self._announced = False

    def standing(self) -> Standing:
        return self._ledger.read() if self._exists() else Standing()

    def record(self, decide: Decision) -> Standing:
        """Append one of `decisions`' entries to the ledger, and move the aliases to match."""
        if not self._exists():
            decide(Standing())
            return Standing()
        return self._ledger.record(decide)

    def champion(self) -> str | None:
        """The version to beat."""
        return self.standing().champion

    def deployment(self, *, external_challenger: bool = False) -> Deployment:
        """For servers to poll. The first answer also records the share in this server's settings.

        Only the first does, so that old and new replicas do not undo each other's share during an upgrade.
        """
        standing = self.standing()
        if standing.champion and not self._announced:
            wanted = Traffic(share=self._settings.experiment.share, external=external_challenger)
            if wanted != standing.traffic:
                standing = self.record(partial(decisions.traffic, wanted=wanted, who=whoami()))
            self._announced = standing.traffic == wanted
        return Deployment(standing.champion, standing.challenger, standing.experiment, standing.alert)

    def resolve(self, alias: str) -> str:
        """The version that an alias points to, for a preview. `champion` is the one that is served."""
        if alias not in ALIASES:
            raise InputError(f"There is no alias '{alias}'. The aliases are {', '.join(ALIASES)}.")
        standing = self.standing()
        if standing.champion is None:
            raise InputError("The registry has no model yet. Train one with: dialoop run DIR")
        if alias == "champion":
            return standing.champion
        if alias not in standing.aliases:
            raise InputError(f"No model is the {alias} now. These aliases are set: {', '.join(standing.aliases)}.")
        return standing.aliases[alias]

    def versions(self) -> list[Version]:
        """Oldest first."""
        if not self._exists():
            return []
        found, token = [], None
        while True:
            page = self._client.search_model_versions(f"name = '{self.name}'", page_token=token)
            found += [_version(stored) for stored in page if "digest" in stored.tags]
            if not (token := page.token):
                return sorted(found, key=lambda version: int(version.number))

    def version(self, number: str) -> Version:
        try:
            if self._exists() and number.isdecimal():
                stored = self._client.get_model_version(self.name, number)
                if "digest" in stored.tags:
                    return _version(stored)
        except MlflowException as error:
            if not is_absent(error):
                raise
        raise InputError(f"The registry has no version {number} of '{self.name}'. See: dialoop status DIR")

    def download(self, number: str, folder: Path) -> None:
        """Copy a version's bundle into a folder. Load it with `load_bundle`, which checks every file."""
        with self._bundle(number) as source:
            shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)

    def check(self, number: str) -> None:
        """Refuse a version that is gone, or whose files are not those that were registered."""
        with self._bundle(number) as source:
            check_files(source)

    @contextmanager
    def files(self, version: Version, name: str) -> Iterator[Path]:
        """A local, read-only path to a file or folder of a version's."""
        if self._address is None:
            yield self._embedded(version.run_id) / name
            return
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(self._client.download_artifacts(version.run_id, name, scratch))

    def register(self, bundle: Path, record: Record) -> Version:
        """A version appears only once all its files are stored."""
        manifest, digest, experiment_id = check_files(bundle), bundle_digest(bundle), self._experiment_id()
        self._ledger.create(experiment_id)
        run = self._client.create_run(experiment_id, tags=dict(record.tags), run_name=f"{manifest.role}-{digest[:8]}")
        run_id, now = run.info.run_id, run.info.start_time
        try:
            metrics = [Metric(name, y, now, round(x)) for name, points in record.curves.items() for x, y in points]
            parameters = [Param(key, str(value)) for key, value in record.parameters.items()]
            self._client.log_batch(run_id, metrics, parameters, synchronous=True)
            self._upload(run_id, bundle, record.files)
            self._client.set_terminated(run_id)
            tags = {**record.tags, "role": manifest.role, "digest": digest}
            return _version(self._client.create_model_version(self.name, f"runs:/{run_id}/model", run_id, tags=tags))
        except BaseException:
            with suppress(MlflowException):
                self._drop_run(run_id)
            raise

    def unregister(self, version: Version) -> None:
        """Take back a version that was registered by a gate which then failed."""
        self._client.delete_model_version(self.name, version.number)
        self._drop_run(version.run_id)

    @contextmanager
    def _bundle(self, number: str) -> Iterator[Path]:
        version = self.version(number)
        with self.files(version, "model/bundle") as source:
            if not (source / "manifest.json").is_file() or bundle_digest(source) != version.digest:
                raise InputError(f"Version {number} is refused: its manifest is not the one that was registered.")
            yield source

    def _upload(self, run_id: str, bundle: Path, files: Sequence[Path]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            staged = Path(scratch) if self._address else self._embedded(run_id)
            shutil.copytree(bundle, staged / "model" / "bundle", copy_function=shutil.copyfile)
            for file in files:
                shutil.copyfile(file, staged / file.name)
            if self._address:
                self._client.log_artifacts(run_id, scratch)

    def _drop_run(self, run_id: str) -> None:
        self._client.delete_run(run_id)
        shutil.rmtree(self._embedded(run_id).parent, ignore_errors=True)

    def _embedded(self, run_id: str) -> Path:
        """Found from the project folder, not from MLflow's absolute path, so that a project can be moved."""
        return self._folder / "runs" / run_id / "artifacts"

    def _exists(self) -> bool:
        return self._address is not None or (self._folder / "mlflow.db").exists()

    def _experiment_id(self) -> str:
        if self._client.get_experiment_by_name(self.name) is None:
            with suppress(MlflowException):  # another run may get there first
                self._client.create_experiment(self.name, None if self._address else (self._folder / "runs").as_uri())
        experiment = self._client.get_experiment_by_name(self.name)
        if experiment is None:
            raise InputError(f"MLflow refuses to create the experiment '{self.name}'. Check the account's rights.")
        return str(experiment.experiment_id)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self._client, self.name)

    @cached_property
    def _client(self) -> mlflow.MlflowClient:
        if self._address:
            return mlflow.MlflowClient(self._address, self._address)
        from sqlalchemy import URL  # a client of a server needs none

        self._folder.mkdir(exist_ok=True)
        address = URL.create("sqlite", database=str(self._folder / "mlflow.db")).render_as_string()
        with FileLock(self._folder / "schema.lock"):  # the first client creates the tables
            return mlflow.MlflowClient(address, address)


def _version(stored: ModelVersion) -> Version:
    created = datetime.fromtimestamp(stored.creation_timestamp / 1000, UTC)
    return Version(str(stored.version), stored.tags["role"], stored.tags["digest"], created, str(stored.run_id))
