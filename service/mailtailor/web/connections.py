"""Limits on HTTP connections, which hold before any key has been shown.

uvicorn itself takes headers of any size, and waits for ever on a client that falls silent.
"""

import asyncio
import resource
from collections import deque
from dataclasses import dataclass
from http import HTTPStatus
from time import monotonic
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from mailtailor.logs import warn
from mailtailor.web.problems import problem_response

HEADER_BYTES = 2**16
MOST_PIPELINED = 100
SLOWEST_BYTES_PER_SECOND = 500  # of a body; the figure of Apache's mod_reqtimeout
CHECKS_PER_TIMEOUT = 10
# Its socket and a spooled body, and as many again for spamd and the database.
FILES_PER_CONNECTION = 4


@dataclass(frozen=True)
class ConnectionLimits:
    most: int
    timeout_seconds: float


def make_room_for(connections: int) -> int:
    """Raise the limit on open files as far as needed and allowed, and say how many then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = max(soft, min(hard, FILES_PER_CONNECTION * connections))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    fitting = min(connections, files // FILES_PER_CONNECTION)
    if fitting < connections:
        warn("connections.limited", connections=fitting, open_files=files)
    return fitting


def limited_protocol(limits: ConnectionLimits) -> type[asyncio.Protocol]:
    class Protocol(_Connection):
        _limits = limits

    return Protocol


class _Connection(HttpToolsProtocol):
    """Time counts only while it is the client's turn, so a slow answer never ends a connection."""

    _limits: ConnectionLimits

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._waiting_since = monotonic()
        self._unanswered: deque[RequestResponseCycle] = deque()
        self._is_idle = False  # between an answer and the next request's first byte
        self._is_in_body = False
        self._header_bytes = 0  # also of trailers and chunks' extensions
        self._unsent_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check_later()
        if len(self.connections) > self._limits.most:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        for cycle in self._unanswered:  # uvicorn tells only the last of those that are pipelined
            cycle.disconnected = True
            cycle.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_idle:
            self._is_idle, self._waiting_since = False, monotonic()
        # In pieces, since the parser gathers a whole header before it tells of it.
        while data and not self.transport.is_closing():
            room = HEADER_BYTES - self._header_bytes
            piece, data = data[:room], data[room:]
            self._header_bytes += len(piece)
            super().data_received(piece)
            if self._header_bytes == HEADER_BYTES:
                self._refuse(431, f"The address and headers are over {HEADER_BYTES:,} bytes.")
            elif len(self._unanswered) > MOST_PIPELINED:
                self._hang_up()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._unanswered.append(self.cycle)
        self._header_bytes, self._waiting_since = 0, monotonic()
        self._is_idle, self._is_in_body = False, True

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._header_bytes = 0
        if self._unanswered:  # the rest of a body that was refused earns no time
            earned = len(body) / SLOWEST_BYTES_PER_SECOND
            self._waiting_since = min(monotonic(), self._waiting_since + earned)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._header_bytes, self._is_in_body = 0, False
        self._wait_anew()

    def on_response_complete(self) -> None:
        self._unanswered.popleft()
        super().on_response_complete()
        self._wait_anew()

    def _wait_anew(self) -> None:
        self._waiting_since = monotonic()
        self._is_idle = not (self._is_in_body or self._unanswered)

    def _is_clients_turn(self) -> bool:
        if not self._unanswered or self.transport.get_write_buffer_size():
            return True
        is_held_back = self.flow.read_paused or self.cycle.waiting_for_100_continue
        return self._is_in_body and not is_held_back

    def _check_later(self) -> None:
        pause = self._limits.timeout_seconds / CHECKS_PER_TIMEOUT
        self._timer = self.loop.call_later(pause, self._check)

    def _check(self) -> None:
        self._check_later()
        unsent, timeout = self.transport.get_write_buffer_size(), self._limits.timeout_seconds
        if unsent != self._unsent_bytes or not self._is_clients_turn():
            self._unsent_bytes, self._waiting_since = unsent, monotonic()
        patience = self.timeout_keep_alive if self._is_idle and not unsent else timeout
        if monotonic() - self._waiting_since < patience:
            return
        if self._is_in_body or self._header_bytes:
            self._refuse(408, f"The request did not arrive within {timeout:g} seconds.")
        else:
            self._hang_up()

    def _make_room(self) -> None:
        """At the cost of the slowest client, so that silent ones cannot keep the others out."""
        others = cast("set[_Connection]", self.connections) - {self}
        if waiting := [other for other in others if other._is_clients_turn()]:
            min(waiting, key=lambda other: other._waiting_since)._hang_up()
        else:
            self._refuse(503, "The server is busy with as many connections as it may have.")

    def _refuse(self, status: int, detail: str) -> None:
        warn("connection.refused", status=status, detail=detail)
        has_answer = self.cycle.response_started if self._is_in_body else bool(self._unanswered)
        if not has_answer and not self.transport.is_closing():
            response = problem_response(status, detail)
            lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode()]
            lines += [b"%s: %s" % header for header in response.raw_headers]
            self.transport.write(b"\r\n".join([*lines, b"connection: close", b"", response.body]))
            self.transport.close()  # unlike aborting, this sends what was written
        if self.transport.get_write_buffer_size() or not self.transport.is_closing():
            self._hang_up()

    def _hang_up(self) -> None:
        self.connections.discard(self)  # now, or the next arrival would choose it again
        self.transport.abort()
