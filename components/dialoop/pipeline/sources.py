"""Files outside the store that a step reads: their digests, and local copies of those on S3."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dialoop.core.errors import InputError
from dialoop.core.settings.project import FILE_NAME, Project
from dialoop.pipeline.blobs import Blobs, checked_name
from dialoop.pipeline.digests import digest_file, digest_value
from dialoop.pipeline.store import EMBEDDED_FOLDER, LOCAL_FOLDER, local_copies

if TYPE_CHECKING:
    from dialoop.pipeline.s3 import S3Blobs

_REMEMBERED_FROM_BYTES = 1 << 20
_SETTLED_SECONDS = 3  # a file written within the clock's tick could change again and keep its times


def digest_source(project: Project, source: str, remembered: Blobs) -> str:
    """Of the content of a file, a folder or an S3 prefix. One that is absent has a digest too: its step decides."""
    location = project.locate(source)
    if location.startswith("s3://"):
        return digest_value(_objects(location)[1])
    top = Path(location)
    try:
        files = [top] if top.is_file() else _files(top, {project.root / EMBEDDED_FOLDER, project.root / LOCAL_FOLDER})
        return digest_value({file.relative_to(top).as_posix(): _digest(file, remembered) for file in files})
    except PermissionError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None


@contextmanager
def local_source(project: Project, source: str) -> Iterator[Path]:
    """The source as a file or folder here. A copy from S3 holds raw text, so it is deleted on leaving."""
    location = project.locate(source)
    if not location.startswith("s3://"):
        yield Path(location)
        return
    bucket, objects = _objects(location)
    if not objects:
        raise InputError(f"{location} holds no files.")
    scratch = local_copies(project).folder  # where a purge finds what a killed job left
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for key in objects:
            target = Path(folder, checked_name(key))
            target.parent.mkdir(parents=True, exist_ok=True)
            bucket.download(key, target)
        yield Path(folder, _split(location)[1])


def _objects(location: str) -> tuple["S3Blobs", dict[str, str]]:
    from dialoop.pipeline.s3 import S3Blobs

    name, key = _split(location)
    bucket = S3Blobs.at(f"s3://{name}")
    found = bucket.etags(key)
    return bucket, {name: tag for name, tag in found.items() if not key or name == key or name.startswith(f"{key}/")}


def _split(location: str) -> tuple[str, str]:
    bucket, _, key = location.removeprefix("s3://").partition("/")
    return bucket, key.strip("/")


def _files(top: Path, skipped: set[Path]) -> Iterator[Path]:
    seen = set(skipped)  # links can lead in a circle
    for folder, children, names in os.walk(top, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            children.clear()
            continue
        seen.add(real)
        children.sort()
        yield from (path for name in names if (path := Path(folder, name)).is_file())


def _digest(file: Path, remembered: Blobs) -> str:
    status = file.stat()
    if status.st_size < _REMEMBERED_FROM_BYTES or time.time() - status.st_ctime < _SETTLED_SECONDS:
        return digest_file(file)
    # No program can set ctime, so a file that is rewritten and given its old size and mtime still counts as new.
    name = digest_value([str(file), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    if (known := remembered.get(name)) is None:
        remembered.put(name, known := digest_file(file).encode())
    return known.decode()


def list_source(location: str) -> dict[str, Callable[[], bytes]]:
    """Each file at a path or an S3 prefix, by its full name, with what reads it into memory. Projects are left out."""
    if location.startswith("s3://"):
        bucket, objects = _objects(location)
        return {f"s3://{_split(location)[0]}/{key}": partial(_fetch, bucket, key) for key in sorted(objects)}
    top = Path(location)
    projects = [settings.parent.resolve() for settings in top.rglob(FILE_NAME)]
    stores = {root / name for root in projects for name in (EMBEDDED_FOLDER, LOCAL_FOLDER)}
    files = [top] if top.is_file() else _files(top, stores | set(projects) - {top.resolve()})
    return {str(file): file.read_bytes for file in sorted(files)}


def _fetch(bucket: Blobs, key: str) -> bytes:
    if (content := bucket.get(key)) is None:
        raise InputError(f"{key} was deleted while it was being read. Run the command again.")
    return content
