"""A server: its processes, their listeners, and the duties that the first runs beside them."""

import asyncio
import gc
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from functools import partial

import uvicorn
from anyio import to_thread
from fastapi import FastAPI

from mailtailor import metrics
from mailtailor.api.app import create_api
from mailtailor.console.app import add_console
from mailtailor.errors import Failure
from mailtailor.features.reading import load_tables
from mailtailor.jobs.dispatch import dispatcher_for
from mailtailor.jobs.scheduler import scheduling
from mailtailor.logs import event
from mailtailor.processes.bulk import BULK, LAST_WRITE_SECONDS, BulkProcesses, answer_calls
from mailtailor.processes.forking import ForkServer, Link
from mailtailor.processes.supervising import Supervisor
from mailtailor.service import Service
from mailtailor.siblings import Question, Siblings
from mailtailor.spamd.listener import SpamdOptions, listening
from mailtailor.web.catching_up import write_backlog
from mailtailor.web.connections import ConnectionLimits, limited_protocol, make_room_for

# A single request waits this long for the GIL each time that a thread has it. The default is 5 ms.
SWITCH_SECONDS = 0.0005
# A batch of mail is many small objects and no cycles. The default is 700.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def create_app(
    service: Service, spamd: SpamdOptions | None = None, bulk: BulkProcesses | None = None
) -> FastAPI:
    """Without `bulk`, as when it is embedded in another program, long work runs in threads."""
    is_first = service.siblings.number == 0
    dispatcher = dispatcher_for(service) if is_first else None

    async def flushed() -> bytes:
        await write_backlog(service.backlog)
        return b""

    async def counted() -> bytes:
        return metrics.of_this_process()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with scheduling(service, dispatcher) if dispatcher else nullcontext():
            async with (
                service.siblings.answering({Question.FLUSH: flushed, Question.METRICS: counted}),
                listening(service, spamd) if spamd else nullcontext(),
            ):
                yield
            await to_thread.run_sync(service.backlog.flush().wait, LAST_WRITE_SECONDS)

    app = create_api(service)
    app.state.bulk = bulk
    add_console(app)
    app.router.lifespan_context = lifespan
    return app


def serve(
    service: Service, listener: socket.socket, spamd: SpamdOptions | None = None, processes: int = 1
) -> None:
    """Until SIGTERM, upon which requests and trainings that are under way may finish."""
    settings, forks = service.settings, ForkServer()
    connections = make_room_for(settings.max_connections)
    limits = ConnectionLimits(connections, settings.client_timeout_seconds)
    service.siblings = Siblings.for_processes(processes)

    def configured(service: Service, spamd: SpamdOptions | None) -> uvicorn.Config:
        sys.setswitchinterval(SWITCH_SECONDS)
        return _config(create_app(service, spamd, BulkProcesses(forks, processes)), limits, service)

    def run_child(number: int, link: Link, sockets: list[socket.socket]) -> None:
        if number == BULK:
            answer_calls(settings, link)
            return
        own = Service(settings)
        own.siblings = service.siblings._replace(number=number)
        server = uvicorn.Server(configured(own, spamd and replace(spamd, socket=sockets[1])))
        link.when_cut(partial(server.handle_exit, signal.SIGTERM, None))
        event("process.started", process=number, pid=os.getpid())
        server.run(sockets[:1])

    sockets = [listener, spamd.socket] if spamd else [listener]
    load_tables()  # once for all the processes
    service.db.close()  # no connection may cross a fork
    gc.collect()
    gc.freeze()  # the libraries stay for good, so the collector need not walk them again
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    forks.start(run_child, without=sockets)
    first = _FirstProcess(configured(service, spamd), forks, processes, sockets)
    first.run([listener])
    if first.has_lost_forks:
        raise Failure("The process that starts the server's other processes was killed.")


def _config(app: FastAPI, limits: ConnectionLimits, service: Service) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=limited_protocol(limits),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_keep_alive=75,  # longer than proxies keep an idle connection
        timeout_graceful_shutdown=service.settings.drain_seconds,
    )


class _FirstProcess(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, forks: ForkServer, count: int, shared: list[socket.socket]
    ) -> None:
        super().__init__(config)
        self._forks, self._others, self._shared = forks, range(1, count), shared
        self.has_lost_forks = False

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._supervisor = Supervisor(self._forks, self._others, self._shared)
        asyncio.get_running_loop().add_reader(self._forks.lifeline, self._give_up)
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._supervisor.stop()
        await super().shutdown(sockets)
        await self._supervisor.wait(self.config.timeout_graceful_shutdown or 0)

    def _give_up(self) -> None:
        """Only a restart makes a new fork server."""
        asyncio.get_running_loop().remove_reader(self._forks.lifeline)
        self.has_lost_forks = self.should_exit = True
