"""A database or a peer that hangs is an error after a while, not a wait for ever."""

import os
import signal
from contextlib import closing

import pytest

from mailtailor.errors import Unavailable
from mailtailor.store import locks
from mailtailor.store.database import Database
from tests.support.programs import eventually


def test_a_lock_that_is_never_released(api, database_url):
    with api.service.db.writing() as holder, closing(Database(database_url, timeout=1)) as hasty:
        locks.take(holder, "jobs")
        with pytest.raises(Unavailable), hasty.writing() as tx:
            locks.take(tx, "jobs")


@pytest.mark.servers
def test_postgresql_frozen(postgres):
    def ask_a_frozen_backend(db):
        with db.reading() as tx:
            backend = tx.connection.driver_connection.info.backend_pid
            os.kill(backend, signal.SIGSTOP)
            try:
                tx.exec_driver_sql("SELECT 1")
            finally:
                os.kill(backend, signal.SIGCONT)

    with closing(Database(postgres.url(), timeout=2)) as db:
        with pytest.raises(Unavailable, match="no answer in 2 seconds"):
            ask_a_frozen_backend(db)
        with db.reading() as tx:
            assert tx.exec_driver_sql("SELECT 2").scalar() == 2


@pytest.mark.servers
def test_a_query_that_is_given_up_on_stops_running(postgres):
    def sleepers():
        query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        with patient.reading() as tx:
            return tx.exec_driver_sql(query).scalar()

    url = postgres.url()
    with closing(Database(url, timeout=1)) as hasty, closing(Database(url)) as patient:
        with pytest.raises(Unavailable), hasty.reading() as tx:
            tx.exec_driver_sql("SELECT pg_sleep(3600)")
        eventually(lambda: not sleepers(), "the query to be cancelled")


@pytest.mark.servers
def test_postgresql_frees_the_locks_of_a_frozen_process(postgres):
    url = postgres.new_database()
    with closing(Database(url, timeout=2)) as frozen, closing(Database(url)) as other:

        def hold_a_lock_until_the_other_has_it():
            with frozen.writing() as held:
                locks.take(held, "jobs")
                with other.writing() as tx:
                    assert locks.first_time(tx, "jobs")

        other.migrate()
        with pytest.raises(Unavailable):
            hold_a_lock_until_the_other_has_it()
        with other.writing() as tx:
            assert not locks.first_time(tx, "jobs")
