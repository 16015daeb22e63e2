"""Connections to SQLite and Redis, for the journal and for Feast's online store."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import redis
from filelock import FileLock
from redis.backoff import NoBackoff
from redis.retry import Retry

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project

QUICK_SECONDS = 0.5  # a server would rather answer 503 than keep a user waiting


class Unavailable(ConnectionError):
    """A store, or a model version, cannot be had just now. Trying again is safe."""


@contextmanager
def reachable() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable(f"Redis is not available: {error}") from error
    except sqlite3.OperationalError as error:
        raise Unavailable(f"SQLite is not available: {error}") from error


def embedded_folder(project: Project) -> Path:
    return project.root / "serving"


def connect_redis(address: str, timeout: float = QUICK_SECONDS) -> redis.Redis:
    # One retry at once replaces a connection that a restart of Redis has closed.
    retry = Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,))
    try:
        return redis.Redis.from_url(address, socket_timeout=timeout, socket_connect_timeout=timeout, retry=retry)
    except ValueError:
        raise InputError("stores.redis must look like redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS.") from None


def tune(connection: sqlite3.Connection, *, durable: bool) -> sqlite3.Connection:
    """A durable commit is on the disk when it returns. Deleted content is overwritten either way."""
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA wal_autocheckpoint = 4000")  # pages; by default more than one turn in 100 waits for one
    return connection


@contextmanager
def setting_up(file: Path, remedy: str = "Restore it from a backup.") -> Iterator[None]:
    """One process at a time, because SQLite does not wait for its turn to switch a new file to WAL."""
    folder = file.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with reachable(), FileLock(folder / "setup.lock"):
            yield
    except Unavailable:
        raise
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}. Allow it, or set stores.redis.") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{file} is damaged ({error}). {remedy}") from None


def scrub(connection: sqlite3.Connection) -> None:
    """Empty the write-ahead log, which would otherwise keep copies of deleted rows."""
    blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if blocked:
        raise Unavailable("SQLite's log could not be emptied while another process reads it. Try again.")
