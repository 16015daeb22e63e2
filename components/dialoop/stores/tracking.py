"""A model's versions and their files in MLflow: a server, or SQLite and a folder."""

import logging
import os
import platform
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import yaml
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from dialoop.agent.bundle import bundle_digest, check_files
from dialoop.core.errors import InputError
from dialoop.stores.ledger import Ledger
from dialoop.stores.versions import BUNDLE, Record, Version, embedded_files

# MLflow's own defaults wait for minutes on a server that is down.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
logging.getLogger("mlflow").setLevel(logging.WARNING)

_PYFUNC = {"loader_module": "dialoop.serving.pyfunc", "data": "bundle", "python_version": platform.python_version()}


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = getattr(error.__cause__, "orig", error.__cause__)  # SQLAlchemy wraps the driver's error
        if type(cause) is sqlite3.DatabaseError:
            raise InputError(f"{folder / 'mlflow.db'} is damaged ({cause}). Restore it from a backup.") from None
        if isinstance(error, MlflowException):
            reason = re.sub(r"//[^/@\s]*@", "//", error.message)  # an address may hold a password
            raise ConnectionError(f"MLflow is not available: {reason}") from None
        raise


class Tracking:
    def __init__(self, name: str, address: str | None, folder: Path) -> None:
        """With no address, the registry is embedded in the folder."""
        self._name, self._remote, self._folder = name, address is not None, folder
        self._client = MlflowClient(address, address) if address else _embedded_client(folder)
        self.ledger = Ledger(self._client, name)

    def versions(self) -> list[Version]:
        found, token = [], None
        while True:
            page = self._client.search_model_versions(f"name = '{self._name}'", page_token=token)
            found += [_version(stored) for stored in page if "digest" in stored.tags]
            if not (token := page.token):
                return sorted(found, key=lambda version: int(version.number))

    def download(self, version: Version, name: str, folder: str) -> Path:
        return Path(self._client.download_artifacts(version.run_id, name, folder))

    def register(self, bundle: Path, record: Record) -> Version:
        """A version appears only once all its files are stored."""
        manifest, digest, experiment_id = check_files(bundle), bundle_digest(bundle), self._experiment_id()
        self.ledger.create(experiment_id)
        run = self._client.create_run(experiment_id, tags=dict(record.tags), run_name=f"{manifest.role}-{digest[:8]}")
        run_id, now = run.info.run_id, run.info.start_time
        try:
            self._log_figures(run_id, record, now)
            self._upload(run_id, bundle, record.files)
            self._client.set_terminated(run_id)
            tags, source = {**record.tags, "role": manifest.role, "digest": digest}, f"{run.info.artifact_uri}/model"
            return _version(self._client.create_model_version(self._name, source, run_id, tags=tags))
        except BaseException:
            with suppress(MlflowException):
                self._drop_run(run_id)
            raise

    def unregister(self, version: Version) -> None:
        self._client.delete_model_version(self._name, version.number)
        self._drop_run(version.run_id)

    def log(self, name: str, record: Record) -> None:
        experiment_id = self._experiment_id()
        same = [f"tags.{key} = '{value}'" for key, value in record.tags.items()]
        if not self._client.search_runs([experiment_id], " and ".join([*same, "attributes.status = 'FINISHED'"])):
            run = self._client.create_run(experiment_id, tags=dict(record.tags), run_name=name)
            self._log_figures(run.info.run_id, record, run.info.start_time)
            self._client.set_terminated(run.info.run_id)

    def _log_figures(self, run_id: str, record: Record, now: int) -> None:
        metrics = [
            Metric(re.sub(r"[^\w /-]", "_", name), y, now, round(x))  # MLflow takes few signs in a name
            for name, points in record.curves.items()
            for x, y in points
        ]
        parameters = [Param(key, str(value)) for key, value in record.parameters.items()]
        self._client.log_batch(run_id, metrics, parameters, synchronous=True)

    def _upload(self, run_id: str, bundle: Path, files: Sequence[Path]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            staged = Path(scratch) if self._remote else embedded_files(self._folder, run_id)
            shutil.copytree(bundle, staged / BUNDLE, copy_function=shutil.copyfile)
            description = {"flavors": {"python_function": _PYFUNC}, "run_id": run_id}
            (staged / "model/MLmodel").write_text(yaml.safe_dump(description), encoding="utf-8")
            for file in files:
                shutil.copyfile(file, staged / file.name)
            if self._remote:
                self._client.log_artifacts(run_id, scratch)

    def _drop_run(self, run_id: str) -> None:
        self._client.delete_run(run_id)
        shutil.rmtree(embedded_files(self._folder, run_id).parent, ignore_errors=True)

    def _experiment_id(self) -> str:
        if self._client.get_experiment_by_name(self._name) is None:
            with suppress(MlflowException):  # another run may get there first
                self._client.create_experiment(self._name, None if self._remote else (self._folder / "runs").as_uri())
        experiment = self._client.get_experiment_by_name(self._name)
        if experiment is None:
            raise InputError(f"MLflow refuses to create the experiment '{self._name}'. Check the account's rights.")
        return str(experiment.experiment_id)


def _embedded_client(folder: Path) -> MlflowClient:
    from sqlalchemy import URL  # a server's client needs none

    folder.mkdir(exist_ok=True)
    address = URL.create("sqlite", database=str(folder / "mlflow.db")).render_as_string()
    with FileLock(folder / "schema.lock"):  # the first client creates the tables
        return MlflowClient(address, address)


def _version(stored: ModelVersion) -> Version:
    created = datetime.fromtimestamp(stored.creation_timestamp / 1000, UTC)
    return Version(str(stored.version), stored.tags["role"], stored.tags["digest"], created, str(stored.run_id))
