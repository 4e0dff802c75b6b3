"""The first process of a server keeps the others running."""

import asyncio
import socket
from collections.abc import Sequence

import anyio

from mailtailor.logs import warn
from mailtailor.processes.forking import ForkServer, Link

PAUSE_AFTER_LOSS = 0.5


class Supervisor:
    def __init__(self, forks: ForkServer, numbers: range, sockets: Sequence[socket.socket]) -> None:
        self._forks, self._sockets = forks, sockets
        self._links: dict[int, Link] = {}
        self._is_stopping = False
        self._keepers = [asyncio.create_task(self._keep_running(number)) for number in numbers]

    def stop(self) -> None:
        """They finish the requests that they have."""
        self._is_stopping = True
        for link in self._links.values():
            link.lifeline.close()

    async def wait(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await asyncio.gather(*self._keepers, return_exceptions=True)

    async def _keep_running(self, number: int) -> None:
        while not self._is_stopping:
            link = self._links[number] = self._forks.fork(number, self._sockets)
            await anyio.wait_readable(link.connection.fileno())  # it says nothing until it ends
            link.close()
            if not self._is_stopping:
                warn("process.lost", process=number)
                await asyncio.sleep(PAUSE_AFTER_LOSS)
