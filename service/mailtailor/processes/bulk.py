"""Long work runs in processes of its own, which take turns on a fixed number of cores."""

import asyncio
import math
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any

import anyio
from anyio import CapacityLimiter, to_thread

from mailtailor.errors import Unavailable
from mailtailor.logs import event
from mailtailor.processes import calls
from mailtailor.processes.calls import Call
from mailtailor.processes.forking import ForkServer, Link
from mailtailor.processes.shares import Shares
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.store.keys import Key
from mailtailor.turns import on_giving_way

BULK = 0  # the number by which the fork server is asked for such a process
TURN_SECONDS = 0.1
LONGEST_TURN_SECONDS = 1  # work that cannot pause, or waits for a lock, then runs beside the rest
# Beyond one for each core. Each may hold a batch of mail in memory.
MORE_PROCESSES, MORE_PROCESSES_OF_A_KEY = 11, 2
IDLE_SECONDS = 300
LAST_WRITE_SECONDS = 5
NICENESS = 5

_GO_ON = _PAUSED = b""


class BulkProcesses:
    def __init__(self, forks: ForkServer, cores: int) -> None:
        self._forks, self.cores = forks, cores
        self._processes = Shares(2 * cores + MORE_PROCESSES, cores + MORE_PROCESSES_OF_A_KEY)
        self._turns = Shares(cores, cores)
        self._idle: dict[Link, asyncio.TimerHandle] = {}
        self._threads = CapacityLimiter(math.inf)

    async def run(self, call: Call, key: Key, require_wanted: Callable[[], Awaitable[None]]) -> Any:
        """The work ends where it is once `require_wanted` raises."""
        async with self._processes.place(key):
            await require_wanted()
            with ExitStack() as unless_finished:
                try:
                    link = self._take()
                    unless_finished.callback(link.close)
                    await self._in_thread(calls.send_call, link.connection, call)
                    head = await self._give_turns(link.connection, key, require_wanted)
                    result = await self._in_thread(link.connection.recv_bytes)
                except (EOFError, ConnectionError) as error:
                    detail = "The process for this request was lost. It may have run out of memory."
                    raise Unavailable(detail) from error
                unless_finished.pop_all()
            self._put_back(link)
        return await self._in_thread(calls.result_of, call, head, result)

    async def _give_turns(
        self, connection: Connection, key: Key, require_wanted: Callable[[], Awaitable[None]]
    ) -> bytes:
        while True:
            async with self._turns.place(key):
                connection.send_bytes(_GO_ON)
                has_spoken = await _speaks_in_time(connection)
            while not has_spoken:
                await require_wanted()
                has_spoken = await _speaks_in_time(connection)
            if (head := connection.recv_bytes()) != _PAUSED:
                return head
            await require_wanted()

    def _take(self) -> Link:
        while self._idle:
            link, retirement = self._idle.popitem()
            retirement.cancel()
            if not link.connection.poll():  # an idle one has nothing to say, unless it has died
                return link
            link.close()
        return self._forks.fork(BULK)

    def _put_back(self, link: Link) -> None:
        def retire() -> None:
            del self._idle[link]
            link.close()

        seconds = IDLE_SECONDS if len(self._idle) <= self.cores else 0
        self._idle[link] = asyncio.get_running_loop().call_later(seconds, retire)

    async def _in_thread(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return await to_thread.run_sync(work, *arguments, limiter=self._threads)


async def _speaks_in_time(connection: Connection) -> bool:
    with anyio.move_on_after(LONGEST_TURN_SECONDS) as waiting:
        await anyio.wait_readable(connection.fileno())
    os.set_blocking(connection.fileno(), True)  # uvloop has undone that
    return not waiting.cancelled_caught


def answer_calls(settings: Settings, link: Link) -> None:
    """The life of a bulk process."""
    os.nice(NICENESS)
    service, connection, turn_ends = Service(settings), link.connection, 0.0

    def leave() -> None:
        service.backlog.flush().wait(LAST_WRITE_SECONDS)
        os._exit(0)  # the database takes back a write that is under way

    def await_turn() -> None:
        nonlocal turn_ends
        connection.recv_bytes()
        turn_ends = time.monotonic() + TURN_SECONDS

    def give_way() -> None:
        if time.monotonic() > turn_ends:
            try:
                connection.send_bytes(_PAUSED)
                await_turn()
            except (EOFError, ConnectionError):
                leave()

    link.when_cut(leave)
    on_giving_way.set(give_way)
    event("bulk.started", pid=os.getpid())
    with suppress(EOFError, ConnectionError):
        while True:
            with ExitStack() as files:
                call = calls.receive_call(connection, files)
                await_turn()
                outcome = calls.outcome_of(call, service)
            for part in outcome:
                connection.send_bytes(part)
            del call, outcome  # or they would take up memory while it is idle
    leave()
