"""Local workers or Celery, as the settings say."""

from importlib.util import find_spec
from typing import Protocol

from mailtailor.errors import Invalid
from mailtailor.filtering.service import Service
from mailtailor.jobs.local import LocalWorkers, work_until_stopped
from mailtailor.settings import Settings


class Dispatcher(Protocol):
    def dispatch(self) -> None: ...
    def close(self) -> None: ...


def dispatcher_for(service: Service) -> Dispatcher:
    if url := _broker_url(service.settings):
        from mailtailor.jobs.cluster import CeleryDispatcher

        return CeleryDispatcher(service, url)
    return LocalWorkers(service.settings)


def run_worker(settings: Settings, processes: int) -> None:
    if url := _broker_url(settings):
        from mailtailor.jobs.cluster import run_celery_worker

        run_celery_worker(settings, url, processes)
    elif processes == 1:
        work_until_stopped(settings)
    else:
        raise Invalid("Without MAILTAILOR_BROKER_URL, start one `mailtailor worker` per process.")


def _broker_url(settings: Settings) -> str | None:
    if settings.broker_url and not find_spec("celery"):
        raise Invalid("A broker needs the extra [cluster]: pip install '.[cluster]'.")
    return settings.broker_url.get_secret_value() if settings.broker_url else None
