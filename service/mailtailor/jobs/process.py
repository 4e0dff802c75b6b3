"""The life of one worker process, however it hears of tasks."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from threading import Event, Thread

from mailtailor.jobs.worker import work_once
from mailtailor.logs import event, start_logging, warn
from mailtailor.service import Service
from mailtailor.settings import Settings

IDLE_SECONDS = 0.2

# Runs tasks until the event is set.
Loop = Callable[[Service, Event], None]


def poll_database(service: Service, stopping: Event) -> None:
    event("worker.ready")
    while not stopping.is_set():
        if not work_once(service):
            time.sleep(IDLE_SECONDS)


def work_until_stopped(settings: Settings, loop: Loop) -> None:
    """Ends on a signal or with its parent, once the task in hand is done or its time is up."""
    stopping = stopping_on_signals()
    start_logging(settings.log_level)
    Thread(target=_cut_short, args=[stopping, settings.drain_seconds], daemon=True).start()
    Thread(target=_follow_parent, daemon=True).start()
    loop(Service(settings), stopping)


def stopping_on_signals() -> Event:
    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def _cut_short(stopping: Event, seconds: int) -> None:
    stopping.wait()
    event("worker.stopping")
    time.sleep(seconds)
    warn("worker.cut_short")
    os._exit(1)  # nothing else interrupts a solver; the task's lease lapses as after a crash


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
