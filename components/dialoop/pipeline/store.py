"""The artifact store: what steps made, keyed by content, in a folder or on S3.

artifacts/NAME/DIGEST/    the files of one output
jobs/STEP/KEY.json        a finished job's manifest
checkpoints/STEP/KEY/     an unfinished job's shelf
memo/STEP/                a step's shelf, shared by all runs
runs/ID/                  a scheduled run, and the jobs that it has finished
latest/NAME.json          the newest artifact of each name
data/NAME/                durable data, which no step can make again
"""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.pipeline.blobs import Blobs, FolderBlobs, open_blobs
from dialoop.pipeline.digests import digest_file, digest_value
from dialoop.pipeline.manifest import Artifact, File, Latest, Manifest

EMBEDDED_FOLDER = "store"
LOCAL_FOLDER = ".cache"
_DERIVED = ("jobs", "runs", "latest", "checkpoints", "memo", "artifacts")  # records go before the files they name


def local_copies(project: Project) -> FolderBlobs:
    """This machine's downloads and scratch files, which a purge deletes."""
    return FolderBlobs(_cache_folder(project) / "derived")


def _cache_folder(project: Project) -> Path:
    if os.access(project.root, os.W_OK):
        return project.root / LOCAL_FOLDER
    return Path.home() / ".cache" / "dialoop" / digest_value(str(project.root))  # a pod mounts its project read-only


class ArtifactStore:
    """One project's part of the store, with this machine's copies of it."""

    def __init__(self, project: Project) -> None:
        location = project.settings.stores.artifacts
        shared = location and f"{project.locate(location).rstrip('/')}/{project.settings.name}"
        self.root = open_blobs(shared or str(project.root / EMBEDDED_FOLDER))
        self._locks = _cache_folder(project) / "locks"
        self.local = local_copies(project)

    def data(self, name: str) -> Blobs:
        """A place for durable project data. `purge` leaves it alone."""
        return self.root.under(f"data/{name}")

    def latest(self, name: str) -> list[Path] | None:
        """A read-only local folder for each shard of the newest artifact of this name, if there is one."""
        self.generation()
        record = Latest.read(self.root, f"latest/{name}.json")
        if record is None or not all(map(self.holds, record.shards)):
            return None
        return [self.folder(artifact) for artifact in record.shards]

    def mark_latest(self, manifests: Sequence[Manifest]) -> None:
        """`manifests` are those of all the shards of one step."""
        for name in manifests[0].outputs:
            content = Latest(shards=[manifest.outputs[name] for manifest in manifests]).encoded()
            if self.root.get(f"latest/{name}.json") != content:
                self.root.put(f"latest/{name}.json", content)

    def save(self, name: str, folder: Path) -> Artifact:
        paths = {file: folder / file for file in FolderBlobs(folder).names()}
        files = {file: File(size=path.stat().st_size, sha256=digest_file(path)) for file, path in paths.items()}
        artifact = Artifact(name=name, files=files)
        place = self.root.under(artifact.place)
        present = place.sizes()
        for file, path in paths.items():
            if present.get(file) != files[file].size:
                place.upload(file, path)
        return artifact

    def holds(self, artifact: Artifact) -> bool:
        """False once a file has been deleted or cut short, by a person or by a bucket's lifecycle rule."""
        present = self.root.under(artifact.place).sizes()
        return all(present.get(name) == file.size for name, file in artifact.files.items())

    def folder(self, artifact: Artifact) -> Path:
        """Its files on this machine, to be read and not changed."""
        place = self.root.under(artifact.place)
        local = place if isinstance(place, FolderBlobs) else self.local.under(artifact.place)
        local.folder.mkdir(parents=True, exist_ok=True)
        present = local.sizes()
        for name, file in artifact.files.items():
            if present.get(name) != file.size:
                self._fetch(place, name, file, local.folder / name)
        return local.folder

    def address(self, artifact: Artifact) -> str:
        """Where other machines find it."""
        return self.root.under(artifact.place).uri

    def lock(self, name: str) -> FileLock:
        """Keeps this machine's processes apart, and ends with its process however that ends."""
        return FileLock(self._locks / f"{name}.lock")

    def generation(self) -> bytes | None:
        """Changes with every purge. Copies from before a purge that another machine made are deleted here."""
        current = self.root.get("generation")
        if current is not None:
            with self.lock("generation"):
                if self.local.get("generation") != current:
                    self.local.clear()
                    self.local.put("generation", current)
        return current

    def purge(self) -> None:
        """Delete all that steps made, and this machine's copies. Jobs that are under way elsewhere then fail."""
        with self.lock("run"):
            self.root.put("generation", uuid.uuid4().hex.encode())
            for folder in _DERIVED:
                self.root.under(folder).clear()
            self.generation()

    def _fetch(self, place: Blobs, name: str, file: File, target: Path) -> None:
        if name not in place.sizes():
            raise InputError(f"{place.uri}/{name} is gone. Start the run again, and it will be made anew.")
        partial = self.local.folder / f"download-{uuid.uuid4().hex}"
        for folder in (partial.parent, target.parent):
            folder.mkdir(parents=True, exist_ok=True)
        try:
            place.download(name, partial)
            if digest_file(partial) != file.sha256:
                raise InputError(f"{place.uri}/{name} has been altered. Delete it and start the run again.")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
