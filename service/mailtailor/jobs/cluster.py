"""Workers anywhere, woken through Celery.

A message says only that a task is ready; which one, the database decides. So a message that is
lost, repeated or late does no harm, and the broker needs no persistence.
"""

import os
import ssl
from threading import Event, Thread

from celery import Celery, signals
from celery.worker import state
from kombu.exceptions import OperationalError

from mailtailor.jobs.worker import work_once
from mailtailor.logs import event, warn
from mailtailor.service import Service
from mailtailor.store import tasks

QUEUE = "mailtailor"
TASK = "mailtailor.work"
MOST_WAITING = 200  # messages in the queue; it is topped up several times a second
# Or Celery would take any certificate. Options in the URL replace these; redis-py then verifies.
VERIFIED_TLS = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


class CeleryDispatcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._app = _celery(service)
        self._broker_up = True

    def dispatch(self) -> None:
        """Keep one message in the queue for each task that is ready."""
        with self._service.db.reading() as tx:
            ready = tasks.ready(tx, MOST_WAITING)
        if not ready:
            return
        with self._app.connection_for_write() as connection:
            try:
                connection.ensure_connection(max_retries=0)
                queue = self._app.amqp.queues[QUEUE](connection.default_channel)
                for _ in range(ready - queue.queue_declare().message_count):
                    self._app.send_task(TASK, connection=connection, retry=False)
            except (
                OperationalError,
                *connection.connection_errors,
                *connection.channel_errors,
            ) as error:
                if self._broker_up:
                    warn("broker.unavailable", detail=str(error))
                self._broker_up = False
            else:
                if not self._broker_up:
                    event("broker.available")
                self._broker_up = True

    def close(self) -> None:
        self._app.close()


def listen_to_broker(service: Service, stopping: Event) -> None:
    def work() -> None:
        if not stopping.is_set():
            work_once(service)

    def pass_stop_on() -> None:  # for a signal that comes before Celery takes them over
        stopping.wait()
        state.should_stop = 0

    app = _celery(service)
    app.task(work, name=TASK, shared=False)
    Thread(target=pass_stop_on, daemon=True).start()
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    signals.worker_ready.connect(lambda **_: event("worker.ready"), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps our handlers as they are
    # Solo: the task runs in this process, which takes no message while it is busy.
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(pool="solo", concurrency=1, quiet=True, redirect_stdouts=False, **alone).start()


def _celery(service: Service) -> Celery:
    # They are meant for some other program, and Celery would put them above our settings.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    broker = service.settings.broker or ""
    app = Celery("mailtailor", broker=broker, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_default_queue=QUEUE,
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # or it warns; we ack early
        broker_use_ssl=broker.startswith("rediss://") and VERIFIED_TLS,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
    )
    return app
