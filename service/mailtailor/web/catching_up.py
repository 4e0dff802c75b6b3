"""What a request waits for, unless it is for a verdict: earlier deliveries, and its turn."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import anyio
from starlette.types import ASGIApp, Receive, Scope, Send

from mailtailor.backlog import Backlog
from mailtailor.processes.shares import Shares
from mailtailor.service import Service
from mailtailor.siblings import Question
from mailtailor.store.keys import Key

LONGEST_WAIT_SECONDS = 5
POLL_SECONDS = 0.002  # a waiting thread would be one less for verdicts

# So that no user takes all 40 threads, or fills the line for the write lock.
_REQUESTS = Shares(total=2**30, of_a_key=8)
_VERDICTS = ("/classify", "/deliveries")
_PROBES = ("/healthz", "/readyz")


class CatchUp:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_urgent(scope["method"], scope["path"]):
            await self._app(scope, receive, send)
            return
        async with users_turn(scope["state"].get("key")):
            await catch_up(self._service)
            await self._app(scope, receive, send)


@asynccontextmanager
async def users_turn(key: Key | None) -> AsyncIterator[None]:
    async with _REQUESTS.place(key) if key and key.user_id else nullcontext():
        yield


async def catch_up(service: Service) -> None:
    """Whoever delivers a message and then asks for it finds it, though the delivery didn't wait."""
    service.backlog.flush()
    await service.siblings.ask(Question.FLUSH)
    await write_backlog(service.backlog)


async def write_backlog(backlog: Backlog) -> None:
    written = backlog.flush()
    with anyio.move_on_after(LONGEST_WAIT_SECONDS):
        while not written.is_set():
            await anyio.sleep(POLL_SECONDS)


def _is_urgent(method: str, path: str) -> bool:
    return path in _PROBES or (method == "POST" and path.endswith(_VERDICTS))
