"""The server's background duties. Requests only write rows; these act on them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from threading import Event, Thread

from mailtailor.errors import Problem
from mailtailor.ingest.retention import clear_away
from mailtailor.jobs.dispatch import Dispatcher
from mailtailor.logs import crash, warn
from mailtailor.service import Service
from mailtailor.store import tasks
from mailtailor.store.database import now
from mailtailor.training.queue import queue_retrainings

DISPATCH_SECONDS = 0.25
CHECK_SECONDS = 1
RETENTION_SECONDS = 3600
PAUSE_AFTER_FAILURE = 2


@contextmanager
def scheduling(service: Service, dispatcher: Dispatcher) -> Iterator[None]:
    """Every server runs these; they are safe to run side by side."""
    stopping = Event()

    def start(duty: Callable[[], object], seconds: float) -> None:
        # Not waited for at the end: a duty may be stuck on a database or broker that hangs.
        Thread(target=_repeat, args=[duty, seconds, stopping], daemon=True).start()

    with closing(dispatcher):
        start(dispatcher.dispatch, DISPATCH_SECONDS)
        start(partial(take_back_lapsed, service), CHECK_SECONDS)
        start(partial(clear_away, service), RETENTION_SECONDS)
        if service.settings.auto_train:
            start(partial(queue_retrainings, service), CHECK_SECONDS)
        try:
            yield
        finally:
            stopping.set()


def take_back_lapsed(service: Service) -> None:
    """Queue again the tasks of workers that have fallen silent."""
    unseen_since = now() - timedelta(seconds=service.settings.lease_seconds)
    with service.db.reading() as tx:
        if not tasks.any_lapsed(tx, unseen_since):
            return
    with service.db.writing() as tx:
        count = tasks.take_back_lapsed(tx, unseen_since)
    if count:
        warn("tasks.taken_back", count=count)


def _repeat(duty: Callable[[], object], seconds: float, stopping: Event) -> None:
    pause = 0.0
    while not stopping.wait(pause):
        pause = PAUSE_AFTER_FAILURE
        try:
            duty()
        except Problem as problem:
            warn("duty.postponed", detail=problem.detail)
        except Exception:
            crash("duty.crashed")
        else:
            pause = seconds
