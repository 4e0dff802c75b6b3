"""One server process: its listeners, and the duties that run beside them."""

import gc
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import uvicorn
from anyio import to_thread
from fastapi import FastAPI

from mailtailor.api.app import create_api
from mailtailor.console.app import add_console
from mailtailor.jobs.dispatch import dispatcher_for
from mailtailor.jobs.scheduler import scheduling
from mailtailor.service import Service
from mailtailor.spamd.listener import SpamdOptions, listening
from mailtailor.web.connections import ConnectionLimits, limited_protocol, make_room_for

# A single request waits this long for the GIL each time that bulk work has it. The default is 5 ms.
SWITCH_SECONDS = 0.0005
# A batch of mail is many small objects and no cycles. The default is 700.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
LAST_WRITE_SECONDS = 5


def create_app(service: Service, spamd: SpamdOptions | None = None) -> FastAPI:
    dispatcher = dispatcher_for(service)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with scheduling(service, dispatcher):
            async with listening(service, spamd) if spamd else nullcontext():
                yield
            await to_thread.run_sync(service.backlog.flush().wait, LAST_WRITE_SECONDS)

    app = create_api(service)
    add_console(app)
    app.router.lifespan_context = lifespan
    return app


def serve(service: Service, listener: socket.socket, spamd: SpamdOptions | None = None) -> None:
    """Until SIGTERM, upon which requests and trainings that are under way may finish."""
    sys.setswitchinterval(SWITCH_SECONDS)
    connections = make_room_for(service.settings.max_connections)
    limits = ConnectionLimits(connections, service.settings.client_timeout_seconds)
    config = uvicorn.Config(
        create_app(service, spamd),
        http=limited_protocol(limits),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_keep_alive=75,  # longer than proxies keep an idle connection
        timeout_graceful_shutdown=service.settings.drain_seconds,
    )
    gc.collect()
    gc.freeze()  # the libraries stay for good, so the collector need not walk them again
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    uvicorn.Server(config).run([listener])
