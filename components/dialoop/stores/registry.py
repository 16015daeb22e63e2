"""A project's models: their versions, their bundles, and which of them may be served."""

import getpass
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from dialoop.agent.bundle import bundle_digest, check_files
from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.pipeline.blobs import FolderBlobs
from dialoop.stores import decisions
from dialoop.stores.standing import ALIASES, FORMAT, Decision, Entry, Experiment, Standing, Traffic
from dialoop.stores.versions import BUNDLE, Record, Version, embedded_files

if TYPE_CHECKING:
    from dialoop.stores.tracking import Tracking


@dataclass(frozen=True)
class Deployment:
    """What a server may serve now."""

    champion: str | None  # None before the first run
    challenger: str | None  # may run in shadow; it answers users only within `experiment`
    experiment: Experiment | None
    alert: str | None  # an alias asks for something that the evidence does not allow


class _Snapshot(BaseModel):
    """What an embedded registry held. MLflow takes seconds to import, and most commands find nothing changed."""

    stamp: str = ""
    entries: list[Entry] = []
    versions: list[Version] = []


def whoami() -> str:
    with suppress(KeyError, OSError):  # a pod's user need not have a name
        return f"{getpass.getuser()}@{socket.gethostname()}"
    return socket.gethostname()


class Registry:
    """Connects on first need, and raises ConnectionError while MLflow is down. Reading never creates a registry."""

    def __init__(self, project: Project) -> None:
        self.name, self._settings = project.settings.name, project.settings
        self._address, self._folder = project.settings.stores.mlflow, project.root / "mlflow"
        self._tracking: Tracking | None = None
        self._announced = False

    def standing(self) -> Standing:
        if self._address is None:
            return Standing.of(self._snapshot().entries)
        with self._mlflow() as tracking:
            return tracking.ledger.read()

    def record(self, decide: Decision) -> Standing:
        """Append one of `decisions`' entries to the ledger, and move the aliases to match."""
        if self._address is None and decide(standing := self.standing()) is None:
            return standing
        with self._mlflow() as tracking:
            standing = tracking.ledger.record(decide)
        if self._address is None:
            self._snapshot()
        return standing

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
            standing = self.record(partial(decisions.traffic, wanted=wanted, who=whoami()))
            self._announced = True
        return Deployment(standing.champion, standing.challenger, standing.experiment, standing.alert)

    def resolve(self, alias: str) -> str:
        """The version that an alias points to, for a preview. `champion` is the one that is served."""
        if alias not in ALIASES:
            raise InputError(f"There is no alias '{alias}'. The aliases are {', '.join(ALIASES)}.")
        standing = self.standing()
        if standing.champion is None:
            raise InputError(decisions.NO_MODEL)
        if alias == "champion":
            return standing.champion
        if alias not in standing.aliases:
            raise InputError(f"No model is the {alias} now. These aliases are set: {', '.join(standing.aliases)}.")
        return standing.aliases[alias]

    def versions(self) -> list[Version]:
        """Oldest first."""
        if self._address is None:
            return self._snapshot().versions
        with self._mlflow() as tracking:
            return tracking.versions()

    def version(self, number: str) -> Version:
        for version in self.versions():
            if version.number == number:
                return version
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
            yield embedded_files(self._folder, version.run_id) / name
            return
        with tempfile.TemporaryDirectory() as scratch:
            with self._mlflow() as tracking:
                path = tracking.download(version, name, scratch)
            yield path

    def register(self, bundle: Path, record: Record) -> Version:
        with self._mlflow() as tracking:
            return tracking.register(bundle, record)

    def log(self, name: str, record: Record) -> None:
        """Keep figures that belong to no model version. Equal tags are logged once."""
        with self._mlflow() as tracking:
            tracking.log(name, record)

    def unregister(self, version: Version) -> None:
        """Take back a version that was registered by a gate which then failed."""
        with self._mlflow() as tracking:
            tracking.unregister(version)

    @contextmanager
    def _bundle(self, number: str) -> Iterator[Path]:
        version = self.version(number)
        with self.files(version, BUNDLE) as source:
            if not (source / "manifest.json").is_file() or bundle_digest(source) != version.digest:
                raise InputError(f"Version {number} is refused: its manifest is not the one that was registered.")
            yield source

    @contextmanager
    def _mlflow(self) -> Iterator["Tracking"]:
        from dialoop.stores.tracking import Tracking, explained

        with explained(self._folder):
            self._tracking = self._tracking or Tracking(self.name, self._address, self._folder)
            yield self._tracking

    def _snapshot(self) -> _Snapshot:
        if (stamp := self._stamp()) is None:
            return _Snapshot()
        shelf, name = FolderBlobs(self._folder), f"{self.name}.snapshot.json"
        with suppress(ValidationError):
            if (snapshot := _Snapshot.model_validate_json(shelf.get(name) or b"")).stamp == stamp:
                return snapshot
        with self._mlflow() as tracking:
            standing, versions = tracking.ledger.read(), tracking.versions()
        snapshot = _Snapshot(stamp=stamp, entries=standing.entries, versions=versions)
        if standing.applied and self._stamp() == stamp:
            with suppress(OSError):  # a read-only project is only slower
                shelf.put(name, snapshot.model_dump_json().encode())
        return snapshot

    def _stamp(self) -> str | None:
        """SQLite counts every commit in the file's header, unless someone has given it a write-ahead log."""
        database = self._folder / "mlflow.db"
        if not database.exists():
            return None
        files = [path.stat() for path in (database, self._folder / "mlflow.db-wal") if path.exists()]
        with database.open("rb") as file:
            return f"{FORMAT} {file.read(100).hex()} {[(one.st_size, one.st_mtime_ns) for one in files]}"
