"""Connections and transactions: with `postgres`, all that differs between the databases."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import Lock, Semaphore
from typing import TypeAlias, cast

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import (
    Connection,
    Engine,
    PoolProxiedConnection,
    create_engine,
    event,
    exc,
    make_url,
)

from mailtailor.errors import Conflict, Invalid, NotFound, Unavailable

Transaction: TypeAlias = Connection

OLDEST_SQLITE = (3, 35)  # the first with RETURNING
SQLITE_PRAGMAS = (
    "page_size = 16384",  # small pages would waste a fifth of the file on rows of 1 KB
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "journal_size_limit = 67108864",
)
TIMEOUT_SECONDS = 60
SQLITE_WAIT_MILLISECONDS = 8
POSTGRES_WRITERS = 20  # at once; the other connections are left to readers
MIGRATION_SECONDS = 24 * 3600  # a revision may rewrite a large table
MIGRATION_LOCK = 0x6D61696C
# The second ends the transaction of a process that has frozen, and so frees its locks.
POSTGRES_WRITE_LIMITS = (
    "SELECT set_config('lock_timeout', %(time)s, true),"
    " set_config('idle_in_transaction_session_timeout', %(time)s, true)"
)


def now() -> datetime:
    return datetime.now(UTC)


class Database:
    """A wait for a lock or an answer ends after `timeout` seconds, in `Unavailable`."""

    def __init__(self, url: str, timeout: int = TIMEOUT_SECONDS) -> None:
        self._url, self._timeout = url, timeout
        self._engine = _engine(url, timeout)
        self.is_local = self._engine.dialect.name == "sqlite"
        self._watcher: PoolProxiedConnection | None = None
        self._watcher_lock = Lock()
        self._writers = Semaphore(1 if self.is_local else POSTGRES_WRITERS)

    def reading(self) -> AbstractContextManager[Transaction]:
        """A snapshot. It never waits for a writer."""
        return self._transaction(lambda sqlite: sqlite.execute("BEGIN"), "REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All or nothing. Writers that must take turns lock a row first; `locks` has the order."""
        deadline = time.monotonic() + self._timeout
        # Writers wait here, so that they hold no connection that a reader could use.
        if not self._writers.acquire(timeout=self._timeout):
            raise Unavailable("The database failed: other writes keep it locked.")
        try:
            with self._transaction(partial(_lock_sqlite, deadline), "READ COMMITTED") as tx:
                if not self.is_local:
                    tx.exec_driver_sql(POSTGRES_WRITE_LIMITS, {"time": f"{self._timeout}s"})
                yield tx
        finally:
            self._writers.release()

    def version(self) -> int | None:
        """A number that changes with every write, by any process. Only SQLite has one."""
        if not self.is_local:
            return None
        with self._watcher_lock, _failures_as_problems():
            # It counts the writes of other connections, so this one does nothing else.
            self._watcher = self._watcher or self._engine.raw_connection()
            number: int = self._watcher.execute("PRAGMA data_version").fetchone()[0]
        return number

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "mailtailor_migrations:.")
        with closing(Database(self._url, MIGRATION_SECONDS)) as patient, patient.writing() as tx:
            if not self.is_local:
                tx.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            config.attributes["connection"] = tx
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise Conflict(f"The database is of a newer mailtailor: {error}.") from error

    def back_up(self, file: Path) -> None:
        if not self.is_local:
            raise Invalid("This copies SQLite only. Back up PostgreSQL with pg_dump.")
        if not Path(self._engine.url.database or "").is_file():
            raise NotFound(f"There is no database at {self._engine.url.database}.")
        file.touch(mode=0o600, exist_ok=False)
        try:
            with _failures_as_problems(), self._engine.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(file),))
        except BaseException:
            file.unlink()  # half a backup is worse than none
            raise

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
        self._engine.dispose()

    @contextmanager
    def _transaction(
        self, begin: Callable[[sqlite3.Connection], object], isolation: str
    ) -> Iterator[Transaction]:
        with _failures_as_problems(), self._engine.connect() as tx:
            if self.is_local:
                tx.begin()
                begin(cast(sqlite3.Connection, tx.connection.driver_connection))
            else:
                tx.execution_options(isolation_level=isolation)
            yield tx
            tx.commit()


@contextmanager
def _failures_as_problems() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as error:
        raise Unavailable("All database connections are busy.") from error
    except exc.IntegrityError as error:
        raise Conflict("Another request changed the same thing; try again.") from error
    except (exc.DataError, exc.ProgrammingError):
        raise  # a bug of ours, which waiting doesn't cure
    except (exc.DBAPIError, sqlite3.DatabaseError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise Unavailable(f"The database failed: {cause}.") from error


def _engine(url: str, timeout: int) -> Engine:
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise Invalid("MAILTAILOR_DATABASE_URL is not a URL.") from None
    options = {"hide_parameters": True, "pool_size": 10, "max_overflow": 40}
    if address.get_backend_name() == "sqlite":
        _check_sqlite_version()
        # The driver's own transaction handling cannot begin with the write lock.
        driver = {"isolation_level": None, "timeout": timeout}
        engine = create_engine(address, connect_args=driver, **options)
        event.listen(engine, "connect", _set_pragmas)
        return engine
    if address.get_backend_name() not in ("postgres", "postgresql"):
        raise Invalid("MAILTAILOR_DATABASE_URL must start with postgresql:// or sqlite:///.")
    try:
        from mailtailor.store import postgres
    except ImportError:
        raise Invalid("PostgreSQL needs the extra [cluster]: pip install '.[cluster]'.") from None
    return postgres.engine_for(address, timeout, **options)


def _lock_sqlite(deadline: float, sqlite: sqlite3.Connection) -> None:
    """In short waits: in a long one SQLite looks ever more seldom, and misses the gaps."""
    (usual,) = sqlite.execute("PRAGMA busy_timeout").fetchone()
    sqlite.execute(f"PRAGMA busy_timeout = {SQLITE_WAIT_MILLISECONDS}")
    try:
        while not sqlite.in_transaction:
            try:
                sqlite.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                is_busy = error.sqlite_errorname.startswith("SQLITE_BUSY")
                if not is_busy or time.monotonic() > deadline:
                    raise
    finally:
        sqlite.execute(f"PRAGMA busy_timeout = {usual}")


def _check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise Invalid(
            f"This Python has SQLite {sqlite3.sqlite_version}, and mailtailor needs {oldest} or "
            "later. Use a Python with a newer SQLite, or set MAILTAILOR_DATABASE_URL to PostgreSQL."
        )


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
