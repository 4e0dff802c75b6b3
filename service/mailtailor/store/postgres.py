"""Connecting to PostgreSQL so that a server that hangs fails like one that is down."""

from contextlib import suppress
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen
from psycopg.pq import TransactionStatus
from sqlalchemy import URL, Engine, create_engine, event

# libpq's options, where the URL doesn't give them. They notice a lost host in ten seconds.
NETWORK = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "tcp_user_timeout": "10000",
}
CANCEL_SECONDS = 2


class _TimedConnection(psycopg.Connection[Any]):
    """libpq would wait for ever on a server that is frozen while its kernel still answers."""

    seconds: int | None = None

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        try:
            return super().wait(gen, interval, timeout or self.seconds)
        except psycopg.OperationalError as error:
            # Of all failures, only a timeout leaves the statement running on a live connection.
            if error.sqlstate or self.info.transaction_status != TransactionStatus.ACTIVE:
                raise
            with suppress(psycopg.Error):  # or the server would work on, beside every retry
                self.cancel_safe(timeout=CANCEL_SECONDS)
            self.close()  # the answer may yet come, and be taken for that of the next statement
            raise psycopg.OperationalError(f"no answer in {self.seconds} seconds") from None


def engine_for(address: URL, seconds: int, **options: Any) -> Engine:
    address = address.set(drivername="postgresql+psycopg", query=NETWORK | dict(address.query))
    engine = create_engine(address, pool_pre_ping=True, **options)

    @event.listens_for(engine, "do_connect")
    def connect(_: object, __: object, given: list[Any], named: dict[str, Any]) -> _TimedConnection:
        # A prepared statement stays in one session, and a pooler may give each transaction another.
        connection = _TimedConnection.connect(*given, **named, prepare_threshold=None)
        connection.seconds = seconds
        return connection

    return engine
