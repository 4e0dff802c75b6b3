"""Workers anywhere, woken through Celery.

A message says only that a task is ready; which one, the database decides. So a message that is
lost, repeated or late does no harm, and the broker needs no persistence.
"""

from functools import cache

from celery import Celery
from kombu.exceptions import OperationalError

from mailtailor.filtering.service import Service
from mailtailor.jobs.worker import work_once
from mailtailor.logs import event, warn
from mailtailor.settings import Settings
from mailtailor.store import tasks

QUEUE = "mailtailor"
TASK = "mailtailor.work"
MOST_WAITING = 200  # messages in the queue; it is topped up several times a second


class CeleryDispatcher:
    def __init__(self, service: Service, broker_url: str) -> None:
        self._service = service
        self._app = _celery(broker_url)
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
            except (OperationalError, *connection.connection_errors, *connection.channel_errors):
                if self._broker_up:
                    warn("broker.unavailable")
                self._broker_up = False
            else:
                if not self._broker_up:
                    event("broker.available")
                self._broker_up = True

    def close(self) -> None:
        self._app.close()


def run_celery_worker(settings: Settings, broker_url: str, processes: int) -> None:
    app = _celery(broker_url)
    service = cache(lambda: Service(settings))  # made after the fork, once in each process
    app.task(name=TASK)(lambda: work_once(service()))
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--concurrency={processes}", *alone])


def _celery(broker_url: str) -> Celery:
    app = Celery("mailtailor", broker=broker_url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_default_queue=QUEUE,
        task_ignore_result=True,
        # Together: a busy worker doesn't sit on messages that an idle one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
    )
    return app
