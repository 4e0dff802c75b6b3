"""A short cut for the commonest requests: one message to classify or deliver, with only `dmarc`.

Routing and validation cost more than scoring does. The answer is that of the ordinary route.
"""

import re
from collections.abc import Iterable
from functools import partial

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from mailtailor.accounts import access
from mailtailor.api.parameters import require_for_name
from mailtailor.deliveries.delivering import deliver_message
from mailtailor.errors import Problem
from mailtailor.scoring.classify import classify_message, may_take_long
from mailtailor.service import Service
from mailtailor.uploads import MESSAGE
from mailtailor.web.limits import allow
from mailtailor.web.problems import response_to
from mailtailor.web.threads import in_scoring_thread

LONGEST = 2**16  # bytes; a longer message could hold up the event loop

_PATH = re.compile(r"/v1/users/([^/]+)/(classify|deliveries)")
_ROUTE_NAMES = {"classify_mail": "classify", "deliver_mail": "deliveries"}
_WORK = {
    "classify": (access.CLASSIFY, classify_message),
    "deliveries": (access.DELIVER, deliver_message),
}
_QUERIES = (b"", b"dmarc=pass", b"dmarc=none", b"dmarc=fail")


class Express:
    def __init__(self, app: ASGIApp, service: Service, routes: Iterable[BaseRoute]) -> None:
        self._app, self._service = app, service
        self._routes = {_ROUTE_NAMES.get(getattr(route, "name", "")): route for route in routes}
        self._longest = min(LONGEST, service.settings.max_message_size)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if (path := _PATH.fullmatch(scope.get("path", ""))) and self._is_plain(scope):
            scope["route"] = self._routes[path[2]]  # for the log and the metrics
            try:
                app = await self._answer(Request(scope, receive), *path.groups())
            except Problem as problem:
                app = response_to(problem)
        await app(scope, receive, send)

    def _is_plain(self, scope: Scope) -> bool:
        headers = dict(scope["headers"])
        return (
            scope.get("method") == "POST"
            and scope["query_string"] in _QUERIES
            and headers.get(b"content-type") == MESSAGE.encode()
            and 0 < int(headers.get(b"content-length", 0)) <= self._longest
            and headers.keys().isdisjoint((b"content-encoding", b"transfer-encoding"))
        )

    async def _answer(self, request: Request, name: str, action: str) -> Response:
        service, (scopes, score) = self._service, _WORK[action]
        allow(request.scope, self._longest)
        raw = await request.body()  # first, as the name may pass to another user while it arrives
        await require_for_name(service, request.state.key, scopes, name)
        failed = request.scope["query_string"] == b"dmarc=fail"
        work = partial(score, service, name, raw, dmarc_failed=failed)
        is_brief = service.db.is_local and not may_take_long(service, name)
        scored = work() if is_brief else await in_scoring_thread(request, work)
        return Response(to_json({"items": [scored]}), media_type="application/json")
