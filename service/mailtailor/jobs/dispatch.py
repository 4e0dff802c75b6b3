"""Workers that watch the database or workers that Celery wakes, as the settings say."""

import time
from contextlib import closing
from importlib.util import find_spec
from typing import Protocol

from mailtailor.errors import Invalid
from mailtailor.jobs import process
from mailtailor.jobs.local import LocalWorkers, WorkersOnDemand
from mailtailor.service import Service
from mailtailor.settings import Settings


class Dispatcher(Protocol):
    def dispatch(self) -> None: ...
    def close(self) -> None: ...


def dispatcher_for(service: Service) -> Dispatcher:
    if _has_broker(service.settings):
        from mailtailor.jobs.cluster import CeleryDispatcher

        return CeleryDispatcher(service)
    return WorkersOnDemand(service)


def run_worker(service: Service, processes: int) -> None:
    settings, loop = service.settings, _loop(service.settings)
    service.db.migrate()  # which also turns away a worker that is older than the database
    if processes == 1:
        process.work_until_stopped(settings, loop)
        return
    stopping = process.stopping_on_signals()
    with closing(LocalWorkers(settings, processes, loop)) as workers:
        while not stopping.is_set():
            workers.dispatch()
            time.sleep(process.IDLE_SECONDS)


def _loop(settings: Settings) -> process.Loop:
    if _has_broker(settings):
        from mailtailor.jobs.cluster import listen_to_broker

        return listen_to_broker
    return process.poll_database


def _has_broker(settings: Settings) -> bool:
    if not settings.broker:
        return False
    if not settings.broker.startswith(("redis://", "rediss://")):
        raise Invalid("MAILTAILOR_BROKER_URL must start with redis:// or rediss://.")
    if not find_spec("celery"):
        raise Invalid("A broker needs the extra [cluster]: pip install '.[cluster]'.")
    return True
