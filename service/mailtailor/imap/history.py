"""What is remembered about IMAP accounts between runs: UIDs and digests, no mail or password."""

import sqlite3
import time
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mailtailor.imap.account import Position

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS positions (
    account TEXT, reader TEXT, folder TEXT, validity INTEGER, uid INTEGER,
    PRIMARY KEY (account, reader, folder)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS messages (
    account TEXT, fingerprint BLOB, state TEXT, folder TEXT, validity INTEGER, uid INTEGER,
    PRIMARY KEY (account, fingerprint)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS departures (
    account TEXT, fingerprint BLOB, folder TEXT, uid INTEGER, noticed REAL,
    PRIMARY KEY (account, fingerprint)
) WITHOUT ROWID;
"""


class State(StrEnum):
    KEPT = "kept"  # outside Junk
    MOVING = "moving"  # watch has asked for a move to Junk, and not yet heard the answer
    MOVED = "moved"  # in Junk because watch put it there
    JUNK = "junk"  # in Junk for any other reason


class Record(NamedTuple):
    state: State
    # Where it lies in Junk (UID 0 until that is known), or where it is MOVING from.
    folder: str = ""
    validity: int = 0
    uid: int = 0


class Departure(NamedTuple):
    """A message of Junk that has turned up in another folder."""

    header_digest: bytes
    folder: str
    uid: int
    noticed: float


class History:
    """One account's history. Each `reader` has its own position in each folder."""

    def __init__(self, path: Path, account: str, reader: str) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        self._database = sqlite3.connect(path, timeout=30, isolation_level=None)
        self._database.executescript(SCHEMA)
        self._account = account
        self._reader = reader

    def close(self) -> None:
        self._database.close()

    def positions(self) -> dict[str, Position]:
        rows = self._run(
            "SELECT folder, validity, uid FROM positions WHERE account = ? AND reader = ?",
            self._reader,
        )
        return {folder: Position(validity, uid) for folder, validity, uid in rows}

    def advance(self, folder: str, position: Position) -> None:
        self._run("REPLACE INTO positions VALUES (?, ?, ?, ?, ?)", self._reader, folder, *position)

    def begin(self, positions: dict[str, Position]) -> None:
        """Set the first positions, all or none."""
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            for folder, position in positions.items():
                self.advance(folder, position)

    def record(self, digest: bytes) -> Record | None:
        row = self._run(
            "SELECT state, folder, validity, uid FROM messages"
            " WHERE account = ? AND fingerprint = ?",
            digest,
        ).fetchone()
        return Record(State(row[0]), *row[1:]) if row else None

    def remember(self, digest: bytes, record: Record) -> None:
        self._run("REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?)", digest, *record)

    def is_own_move(self, digest: bytes) -> bool:
        record = self.record(digest)
        return record is not None and record.state in (State.MOVING, State.MOVED)

    def departures(self) -> list[Departure]:
        query = "SELECT fingerprint, folder, uid, noticed FROM departures WHERE account = ?"
        return [Departure(*row) for row in self._run(query)]

    def add_departure(self, digest: bytes, folder: str, uid: int) -> None:
        values = (digest, folder, uid, time.time())
        self._run("REPLACE INTO departures VALUES (?, ?, ?, ?, ?)", *values)

    def drop_departure(self, digest: bytes) -> None:
        self._run("DELETE FROM departures WHERE account = ? AND fingerprint = ?", digest)

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(statement, (self._account, *values))
