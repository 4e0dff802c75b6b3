"""Workers as children of this process, replaced when they die."""

import multiprocessing
import time
from multiprocessing.process import BaseProcess
from threading import Lock

from mailtailor.jobs.process import Loop, poll_database, work_until_stopped
from mailtailor.logs import event, warn
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.store import tasks


class LocalWorkers:
    def __init__(self, settings: Settings, count: int, loop: Loop) -> None:
        self._settings, self._count, self._loop = settings, count, loop
        self._processes: list[BaseProcess] = []
        self._lock = Lock()

    def dispatch(self) -> None:
        """The workers find their tasks; all they need is to be alive."""
        with self._lock:
            for process in [p for p in self._processes if not p.is_alive()]:
                warn("worker.lost", pid=process.pid, exit_code=process.exitcode)
                self._processes.remove(process)
            while len(self._processes) < self._count:
                self._processes.append(self._start())

    def close(self) -> None:
        with self._lock:
            leaving, self._processes, self._count = self._processes, [], 0
        deadline = time.monotonic() + self._settings.drain_seconds
        for process in leaving:
            process.terminate()
        for process in leaving:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()

    def _start(self) -> BaseProcess:
        # Spawned, since a fork would inherit the server's threads and connections.
        process = multiprocessing.get_context("spawn").Process(
            target=work_until_stopped, args=[self._settings, self._loop], daemon=True
        )
        process.start()
        event("worker.started", pid=process.pid)
        return process


class WorkersOnDemand(LocalWorkers):
    """They start with the first task, so that a server that has just started has its cores."""

    def __init__(self, service: Service) -> None:
        super().__init__(service.settings, service.settings.workers, poll_database)
        self._db, self._needed = service.db, False

    def dispatch(self) -> None:
        if self._count and not self._needed:
            with self._db.reading() as tx:
                self._needed = tasks.ready(tx, 1) > 0
        if self._needed:
            super().dispatch()
