"""Whoever delivers a message and then asks for it finds it, though the delivery didn't wait."""

import anyio
from starlette.types import ASGIApp, Receive, Scope, Send

from mailtailor.backlog import Backlog

LONGEST_WAIT_SECONDS = 5
POLL_SECONDS = 0.002  # a waiting thread would be one less for verdicts

_VERDICTS = ("/classify", "/deliveries")
_PROBES = ("/healthz", "/readyz")


class CatchUp:
    def __init__(self, app: ASGIApp, backlog: Backlog) -> None:
        self._app, self._backlog = app, backlog

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not _is_urgent(scope["method"], scope["path"]):
            written = self._backlog.flush()
            with anyio.move_on_after(LONGEST_WAIT_SECONDS):
                while not written.is_set():
                    await anyio.sleep(POLL_SECONDS)
        await self._app(scope, receive, send)


def _is_urgent(method: str, path: str) -> bool:
    return path in _PROBES or (method == "POST" and path.endswith(_VERDICTS))
