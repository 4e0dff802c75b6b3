"""Each request gets an id, a line in the log and a place in the metrics."""

import re
import time

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mailtailor import metrics
from mailtailor.logs import ANONYMOUS, actor, crash, event, new_request_id, request_id, warn
from mailtailor.web.headers import headers_of
from mailtailor.web.problems import problem_response
from mailtailor.web.unknown_parameters import HEADER, unknown_parameters

CLIENT_WENT_AWAY = 499
UNLOGGED_ROUTES = ("/healthz", "/readyz")
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")

_USABLE_ID = re.compile(rb"[\w.-]{1,64}")


class Observe:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = headers_of(scope).get(b"x-request-id")
        this_id = given.decode() if given and _USABLE_ID.fullmatch(given) else new_request_id()
        request_id.set(this_id)
        actor.set(ANONYMOUS)
        started, status = time.perf_counter(), None

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = (b"x-request-id", this_id.encode()), (b"x-content-type-options", b"nosniff")
                message["headers"] = [*message.get("headers", []), *marks]
                if unknown := unknown_parameters(scope):
                    message["headers"].append((HEADER, ", ".join(unknown).encode()))
                    warn("request.parameters_ignored", route=scope["route"].path, names=unknown)
            await send(message)

        try:
            await self._app(scope, receive, send_marked)
        except ClientDisconnect:
            status = CLIENT_WENT_AWAY
        except Exception:
            crash("request.crashed")
            if status is None:
                detail = "This is a bug in mailtailor. The log has more under the request's id."
                await problem_response(500, detail)(scope, receive, send_marked)
        _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int | None, seconds: float) -> None:
    # The route's pattern, not the address: that may hold a name, or words searched for in mail.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in METHODS else "other"
    metrics.REQUESTS.labels(method, route, status).observe(seconds)
    if route not in UNLOGGED_ROUTES:
        milliseconds = round(1000 * seconds, 1)
        event(
            "request", method=method, route=route, status=status, ms=milliseconds, actor=actor.get()
        )
