"""The journal in one SQLite file, which the processes of one machine can share."""

import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from dialoop.stores.journal.connections import reachable, scrub, setting_up, tune
from dialoop.stores.journal.entries import FORMAT, Entry, Head, Stored, check_format, decode_head, encode

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS conversations (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started_at INTEGER NOT NULL, opening BLOB NOT NULL,
    outcome REAL, outcome_at INTEGER
);
CREATE TABLE IF NOT EXISTS turns (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, number INTEGER NOT NULL,
    turn BLOB NOT NULL, state BLOB NOT NULL, PRIMARY KEY (conversation, number)
);
PRAGMA user_version = {FORMAT};
"""
_HEAD = """SELECT opening, turn FROM conversations JOIN turns ON conversation = row
           WHERE id = ? AND number <= ? ORDER BY number DESC LIMIT 1"""
_INSERT = """INSERT INTO turns SELECT row, ?2, ?3, ?4 FROM conversations
             WHERE id = ?1 AND ?2 = (SELECT coalesce(max(number) + 1, 0) FROM turns WHERE conversation = row)"""
_PAGE = """SELECT row, id, opening, outcome, outcome_at, turn
           FROM (SELECT * FROM conversations WHERE row > ? AND started_at >= ? ORDER BY row LIMIT 2000)
           JOIN turns ON conversation = row ORDER BY row, number"""


class SqliteJournal:
    """For one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with setting_up(file := folder / "journal.db"):
            self._db = tune(sqlite3.connect(file, check_same_thread=False), durable=True)
            self._db.execute("PRAGMA foreign_keys = ON")
            (stored,) = self._db.execute("PRAGMA user_version").fetchone()
            check_format(stored, str(file))
            if not stored:
                self._db.executescript(_SCHEMA)

    def heads(self, keys: Sequence[tuple[str, int]]) -> list[Head | None]:
        with reachable():
            rows = [self._db.execute(_HEAD, key).fetchone() for key in keys]
        return [row and decode_head(*row) for row in rows]

    def commit(self, entries: Sequence[Entry]) -> list[bool]:
        inserted = []
        with reachable(), self._db:
            for conversation_id, turn, opening, state in entries:
                if opening:
                    self._db.execute(
                        "INSERT OR IGNORE INTO conversations (id, started_at, opening) VALUES (?, ?, ?)",
                        (conversation_id, opening.started_at, encode(opening)),
                    )
                done = self._db.execute(_INSERT, (conversation_id, turn.number, encode(turn), state))
                inserted.append(done.rowcount == 1)
        return inserted

    def state(self, conversation_id: str, turn: int) -> bytes | None:
        query = "SELECT state FROM conversations JOIN turns ON conversation = row WHERE id = ? AND number = ?"
        with reachable():
            row = self._db.execute(query, (conversation_id, turn)).fetchone()
        return row[0] if row else None

    def set_outcome(self, conversation_id: str, value: float, at: int) -> bool:
        query = "UPDATE conversations SET outcome_at = iif(outcome IS ?1, outcome_at, ?2), outcome = ?1 WHERE id = ?3"
        with reachable(), self._db:
            return self._db.execute(query, (value, at, conversation_id)).rowcount == 1

    def scan(self, since: int = 0) -> Iterator[list[Stored]]:
        after = 0
        while True:
            with reachable():
                rows = self._db.execute(_PAGE, (after, since)).fetchall()
            if not rows:
                return
            page: dict[int, Stored] = {}
            for row, conversation_id, opening, outcome, outcome_at, turn in rows:
                page.setdefault(row, Stored(conversation_id, opening, [], outcome, outcome_at)).turns.append(turn)
            after = max(page)
            yield list(page.values())

    def remove(self, conversation_ids: Sequence[str]) -> None:
        with reachable():
            # Short transactions, so that a running server gets its turn.
            for start in range(0, len(conversation_ids), 500):
                with self._db:
                    some = conversation_ids[start : start + 500]
                    self._db.executemany("DELETE FROM conversations WHERE id = ?", ([each] for each in some))
            scrub(self._db)

    def secret(self) -> bytes:
        path = self._folder / "journal.key"  # apart from the hashes, so that a copy of the journal does not carry it
        with setting_up(path):
            if not path.exists() or not path.stat().st_size:
                with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                    file.write(secrets.token_hex(32).encode())
                    file.flush()
                    os.fsync(file.fileno())
            return path.read_bytes()

    def ping(self) -> None:
        with reachable():
            self._db.execute("SELECT 1 FROM conversations LIMIT 1").fetchone()
