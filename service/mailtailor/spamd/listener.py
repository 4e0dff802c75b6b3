"""Connections: one request each, read on the server's event loop and answered in a thread."""

import asyncio
import socket
import time
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from anyio import CapacityLimiter, to_thread

from mailtailor import logs
from mailtailor.errors import Invalid, Problem
from mailtailor.service import Service
from mailtailor.spamd import replies, verbs
from mailtailor.spamd.requests import CHUNK_BYTES, Refusal, Request, Status, read_request
from mailtailor.web.catching_up import catch_up

LONGEST_LINE = 8192
LINGER_SECONDS = 2
# Apart from the API's threads and from each other, as learning may wait for a lock.
SCORING_THREADS, LEARNING_THREADS = 8, 2


@dataclass(frozen=True)
class SpamdOptions:
    socket: socket.socket
    tell: bool = False
    deliver: bool = False
    timeout_seconds: float = 30  # to send the whole request, and again to take the reply
    most_connections: int = 256  # leaves file descriptors to the API


@asynccontextmanager
async def listening(service: Service, options: SpamdOptions) -> AsyncIterator[None]:
    """At the end, requests that are under way may finish."""
    listener = _Listener(service, options)
    server = await asyncio.start_server(
        listener.accept, sock=options.socket, limit=LONGEST_LINE, backlog=2048
    )
    try:
        yield
    finally:
        server.close()
        await listener.drain()


class _Listener:
    def __init__(self, service: Service, options: SpamdOptions) -> None:
        self._service, self._options = service, options
        self._scoring = CapacityLimiter(SCORING_THREADS)
        self._learning = CapacityLimiter(LEARNING_THREADS)
        self._conversations: set[asyncio.Task[None]] = set()

    def accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        if len(self._conversations) >= self._options.most_connections:
            logs.warn("spamd.busy")
            writer.write(replies.refused(Refusal(Status.EX_TEMPFAIL, "Too many connections.")))
            writer.close()
            return
        task = asyncio.create_task(self._converse(reader, writer))
        self._conversations.add(task)
        task.add_done_callback(self._conversations.discard)

    async def drain(self) -> None:
        with suppress(TimeoutError):  # which cancels those that are left
            async with asyncio.timeout(self._service.settings.drain_seconds):
                await asyncio.gather(*self._conversations, return_exceptions=True)

    async def _converse(self, reader: StreamReader, writer: StreamWriter) -> None:
        address, *_ = writer.get_extra_info("peername") or ["gone"]
        logs.request_id.set(logs.new_request_id())
        logs.actor.set(f"spamd:{address}")
        try:
            if reply := await self._reply(reader):
                await self._send(reply, reader, writer)
        except OSError:  # the client went away, or took too long over the reply
            pass
        finally:
            writer.transport.abort()

    async def _reply(self, reader: StreamReader) -> bytes:
        started, request = time.perf_counter(), None
        try:
            if (request := await self._receive(reader)) is None or request.verb == "SKIP":
                return b""
            if request.verb == "PING":
                return replies.PONG
            reply, status, detail = await self._perform(request), Status.EX_OK, None
        except Refusal as refusal:
            reply, status, detail = replies.refused(refusal), refusal.status, str(refusal)
        logs.event(
            "spamd.request",
            verb=request and request.verb,
            status=status.name,
            detail=detail,
            ms=round(1000 * (time.perf_counter() - started), 1),
            actor=logs.actor.get(),
        )
        return reply

    async def _receive(self, reader: StreamReader) -> Request | None:
        try:
            async with asyncio.timeout(self._options.timeout_seconds):
                return await read_request(reader, self._service.settings.max_message_size)
        except TimeoutError:
            raise Refusal(Status.EX_TIMEOUT, "The request did not arrive in time.") from None

    async def _perform(self, request: Request) -> bytes:
        verb: Callable[[Service, Request], bytes]
        verb, threads = partial(verbs.score, deliver=self._options.deliver), self._scoring
        if request.verb == "TELL":
            if not self._options.tell:
                raise Refusal(Status.EX_UNAVAILABLE, "TELL is off. Serve with --spamd-tell.")
            verb, threads = verbs.tell, self._learning
            await catch_up(self._service)  # it may have been delivered just now
        try:
            return await to_thread.run_sync(verb, self._service, request, limiter=threads)
        except Refusal:
            raise
        except Problem as problem:
            status = Status.EX_DATAERR if isinstance(problem, Invalid) else Status.EX_TEMPFAIL
            raise Refusal(status, problem.detail) from problem
        except Exception as error:
            logs.crash("spamd.crashed")
            raise Refusal(Status.EX_SOFTWARE, "This is a bug in mailtailor.") from error

    async def _send(self, reply: bytes, reader: StreamReader, writer: StreamWriter) -> None:
        writer.transport.set_write_buffer_limits(0)  # so that drain() waits for the last byte
        writer.write(reply)
        async with asyncio.timeout(self._options.timeout_seconds):
            await writer.drain()
        if writer.is_closing():
            return
        writer.write_eof()
        # Closing on unread bytes resets the connection, and the client may lose the reply.
        async with asyncio.timeout(LINGER_SECONDS):
            while await reader.read(CHUNK_BYTES):
                pass
