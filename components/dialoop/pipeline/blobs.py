"""Named bytes under one root, which is a folder or an S3 prefix."""

import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

_PARTIAL = ".partial-"


class Blobs(Protocol):
    """Names may hold slashes. A write is atomic, and durable once it returns."""

    @property
    def uri(self) -> str: ...

    def under(self, folder: str) -> "Blobs":
        """The blobs whose names start with `folder/`, without that part."""
        ...

    def get(self, name: str) -> bytes | None: ...

    def put(self, name: str, content: bytes) -> None: ...

    def put_if_absent(self, name: str, content: bytes) -> bool:
        """Whether this call was the one that wrote it."""
        ...

    def names(self) -> list[str]:
        """Sorted, at every depth."""
        ...

    def sizes(self) -> dict[str, int]: ...

    def delete(self, name: str) -> None: ...

    def clear(self) -> None: ...

    def upload(self, name: str, file: Path) -> None:
        """Like `put`, for a file of any size."""
        ...

    def download(self, name: str, file: Path) -> None: ...


def open_blobs(location: str) -> Blobs:
    if location.startswith("s3://"):
        from dialoop.pipeline.s3 import S3Blobs

        return S3Blobs.at(location)
    return FolderBlobs(Path(location))


def checked_name(name: str) -> str:
    if any(part in ("", ".", "..") for part in name.split("/")):
        raise ValueError(f"{name!r} cannot name a blob: it is empty or leaves its folder")
    return name


class FolderBlobs:
    """A file for each blob."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def uri(self) -> str:
        return str(self.folder)

    def under(self, folder: str) -> "FolderBlobs":
        return FolderBlobs(self._path(folder))

    def get(self, name: str) -> bytes | None:
        try:
            return self._path(name).read_bytes()
        except FileNotFoundError:
            return None

    def put(self, name: str, content: bytes) -> None:
        self._write(name, content, os.replace)

    def put_if_absent(self, name: str, content: bytes) -> bool:
        try:
            self._write(name, content, os.link)
        except FileExistsError:
            return False
        return True

    def names(self) -> list[str]:
        files = (path for path in self.folder.rglob("*") if path.is_file() and not path.name.startswith(_PARTIAL))
        return sorted(path.relative_to(self.folder).as_posix() for path in files)

    def sizes(self) -> dict[str, int]:
        return {name: (self.folder / name).stat().st_size for name in self.names()}

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def clear(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def upload(self, name: str, file: Path) -> None:
        self._place(name, lambda partial: shutil.copyfile(file, partial), os.replace)

    def download(self, name: str, file: Path) -> None:
        shutil.copyfile(self._path(name), file)

    def _write(self, name: str, content: bytes, commit: Callable[[Path, Path], None]) -> None:
        self._place(name, lambda partial: partial.write_bytes(content), commit)

    def _place(self, name: str, fill: Callable[[Path], object], commit: Callable[[Path, Path], None]) -> None:
        path = self._path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(_PARTIAL + uuid.uuid4().hex)
        try:
            fill(partial)
            _sync(partial)
            commit(partial, path)
            _sync(path.parent)
        finally:
            partial.unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self.folder / checked_name(name)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
