"""The one job function. The database decides what runs next, whoever calls it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from threadpoolctl import threadpool_limits

from mailtailor.errors import Problem, Unavailable
from mailtailor.logs import crash, event, warn
from mailtailor.service import Service
from mailtailor.store import tasks
from mailtailor.store.tasks import Task
from mailtailor.training.run import Abandoned, run_task

RENEWALS_PER_LEASE = 5
PAUSE_AFTER_FAILURE = 1


def work_once(service: Service) -> bool:
    """Run the next task that is ready. Returns whether there was one."""
    try:
        if task := _claim(service):
            _run(service, task)
    except Unavailable as problem:
        # A task that was under way keeps its lease, which lapses, so it is tried again.
        warn("database.unavailable", detail=problem.detail)
        time.sleep(PAUSE_AFTER_FAILURE)
        return False
    return task is not None


def _claim(service: Service) -> Task | None:
    with service.db.reading() as tx:
        if not tasks.ready(tx, limit=1):  # an idle worker takes no lock
            return None
    with service.db.writing() as tx:
        return tasks.claim(tx)


def _run(service: Service, task: Task) -> None:
    event("task.started", job=task.job_id, attempt=task.attempt)
    try:
        # Workers scale by process; BLAS threads would only fight the API for its cores.
        with _renewing_lease(service, task), threadpool_limits(1):
            run_task(service, task)
    except Abandoned:
        event("task.abandoned", job=task.job_id)
    except Unavailable:
        raise
    except Problem as problem:
        _fail(service, task, problem.detail)
    except Exception as error:
        crash("task.crashed", job=task.job_id)
        _fail(service, task, f"Training crashed with {type(error).__name__}; see the worker's log.")


def _fail(service: Service, task: Task, error: str) -> None:
    with service.db.writing() as tx:
        tasks.report(tx, task, state="failed", stage=None, error=error)
    event("task.failed", job=task.job_id, error=error)


@contextmanager
def _renewing_lease(service: Service, task: Task) -> Iterator[None]:
    ended = Event()

    def renew() -> None:
        while not ended.wait(service.settings.lease_seconds / RENEWALS_PER_LEASE):
            with suppress(Unavailable), service.db.writing() as tx:
                tasks.report(tx, task)

    Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
