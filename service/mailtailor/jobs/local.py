"""Workers that watch the database themselves, as child processes of the server."""

import multiprocessing
import signal
import time
from multiprocessing.process import BaseProcess
from threading import Event

from mailtailor.filtering.service import Service
from mailtailor.jobs.worker import work_once
from mailtailor.logs import event, start_logging
from mailtailor.settings import Settings

IDLE_SECONDS = 0.2


class LocalWorkers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._processes: list[BaseProcess] = []

    def dispatch(self) -> None:
        """The workers find their tasks; all they need is to be alive."""
        self._processes = [process for process in self._processes if process.is_alive()]
        while len(self._processes) < self._settings.workers:
            # Spawned, since a fork would inherit the server's threads and connections.
            process = multiprocessing.get_context("spawn").Process(
                target=work_until_stopped, args=[self._settings], daemon=True
            )
            process.start()
            self._processes.append(process)
            event("worker.started", pid=process.pid)

    def close(self) -> None:
        deadline = time.monotonic() + self._settings.drain_seconds
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()


def work_until_stopped(settings: Settings) -> None:
    """Ends, after the task in hand, on a signal or once the server that started it is gone."""
    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    start_logging(settings.log_level)
    service, server = Service(settings), multiprocessing.parent_process()
    while not stopping.is_set() and (server is None or server.is_alive()):
        if not work_once(service):
            time.sleep(IDLE_SECONDS)
