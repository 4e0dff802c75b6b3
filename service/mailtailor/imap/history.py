"""What is remembered about IMAP accounts between runs: UIDs and digests, no mail or password."""

import sqlite3
import time
from collections.abc import Iterable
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
CREATE TABLE IF NOT EXISTS withheld (
    account TEXT, reader TEXT, folder TEXT, validity INTEGER, uid INTEGER,
    PRIMARY KEY (account, reader, folder, uid)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS looks (
    account TEXT, reader TEXT, began REAL, missed_mail INTEGER,
    PRIMARY KEY (account, reader)
) WITHOUT ROWID;
"""
_WITHHELD = "FROM withheld WHERE account = ? AND reader = ? AND folder = ?"


class State(StrEnum):
    NOTED = "noted"  # outside Junk, and never scored
    KEPT = "kept"  # outside Junk
    MOVING = "moving"  # watch has asked for a move to Junk, and not yet heard the answer
    MOVED = "moved"  # in Junk because watch put it there
    FILED = "filed"  # in Junk because the server put it there, and left no mark on it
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


class Look(NamedTuple):
    """The last time that `watch` went through all folders."""

    began: float
    missed_mail: bool  # since then, some has come into a folder and left it unseen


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

    def advance(
        self,
        folder: str,
        position: Position,
        done: Iterable[int] = (),
        withheld: Iterable[int] = (),
    ) -> None:
        """Of the UIDs that are `done`, those `withheld` stay to be asked for again."""
        place = (self._reader, folder)
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._set_position(folder, position)
            for uid in done:
                self._run(f"DELETE {_WITHHELD} AND uid = ?", *place, uid)
            for uid in withheld:
                values = (*place, position.validity, uid)
                self._run("REPLACE INTO withheld VALUES (?, ?, ?, ?, ?)", *values)

    def withheld(self, folder: str, position: Position) -> list[int]:
        """The UIDs up to `position` that are still to be read."""
        query = f"SELECT uid {_WITHHELD} AND validity = ? AND uid <= ? ORDER BY uid"
        return [uid for (uid,) in self._run(query, self._reader, folder, *position)]

    def begin(self, positions: dict[str, Position]) -> None:
        """Set the first positions, all or none."""
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            for folder, position in positions.items():
                self._set_position(folder, position)

    def last_look(self) -> Look | None:
        query = "SELECT began, missed_mail FROM looks WHERE account = ? AND reader = ?"
        row = self._run(query, self._reader).fetchone()
        return Look(row[0], bool(row[1])) if row else None

    def finish_look(self, began: float) -> None:
        self._run("REPLACE INTO looks VALUES (?, ?, ?, 0)", self._reader, began)

    def note_missed_mail(self) -> None:
        query = "UPDATE looks SET missed_mail = 1 WHERE account = ? AND reader = ?"
        self._run(query, self._reader)

    def record(self, digest: bytes) -> Record | None:
        row = self._run(
            "SELECT state, folder, validity, uid FROM messages"
            " WHERE account = ? AND fingerprint = ?",
            digest,
        ).fetchone()
        return Record(State(row[0]), *row[1:]) if row else None

    def remember(self, digest: bytes, record: Record) -> None:
        self._run("REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?)", digest, *record)

    def was_filtered(self, digest: bytes) -> bool:
        """Whether a verdict put it into Junk, though its header may not show it."""
        record = self.record(digest)
        return record is not None and record.state in (State.MOVING, State.MOVED, State.FILED)

    def departures(self) -> list[Departure]:
        query = "SELECT fingerprint, folder, uid, noticed FROM departures WHERE account = ?"
        return [Departure(*row) for row in self._run(query)]

    def add_departure(self, digest: bytes, folder: str, uid: int) -> None:
        values = (digest, folder, uid, time.time())
        self._run("REPLACE INTO departures VALUES (?, ?, ?, ?, ?)", *values)

    def drop_departure(self, digest: bytes) -> None:
        self._run("DELETE FROM departures WHERE account = ? AND fingerprint = ?", digest)

    def _set_position(self, folder: str, position: Position) -> None:
        self._run("REPLACE INTO positions VALUES (?, ?, ?, ?, ?)", self._reader, folder, *position)

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(statement, (self._account, *values))
