"""A short cut for the commonest requests: one message to classify or deliver, with only `dmarc`.

Routing and validation cost more than scoring does. The answer is that of the ordinary route.
"""

import re
from collections.abc import Iterable

from pydantic_core import to_json
from starlette.requests import ClientDisconnect, Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from mailtailor.accounts import access
from mailtailor.api.parameters import require_for_name
from mailtailor.deliveries.delivering import deliver_message
from mailtailor.errors import Problem
from mailtailor.scoring.classify import Scored, classify_message
from mailtailor.scoring.recipients import recipient_named
from mailtailor.service import Service
from mailtailor.uploads import MESSAGE
from mailtailor.web.headers import headers_of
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
_MESSAGE = MESSAGE.encode()
_QUERIES = (b"", b"dmarc=pass", b"dmarc=none", b"dmarc=fail")


class Express:
    def __init__(self, app: ASGIApp, service: Service, routes: Iterable[BaseRoute]) -> None:
        self._app, self._service = app, service
        self._routes = {_ROUTE_NAMES.get(getattr(route, "name", "")): route for route in routes}
        self._longest = min(LONGEST, service.settings.max_message_size)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (path := _PATH.fullmatch(scope.get("path", ""))) or not self._is_plain(scope):
            await self._app(scope, receive, send)
            return
        scope["route"] = self._routes[path[2]]  # for the log and the metrics
        allow(scope, self._longest)
        raw = await _body(receive)  # first, as the name may pass to another user while it arrives
        try:
            body = to_json({"items": [await self._score(scope, raw, path[1], path[2])]})
        except Problem as problem:
            await response_to(problem)(scope, receive, send)
            return
        headers = [(b"content-length", b"%d" % len(body)), (b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    def _is_plain(self, scope: Scope) -> bool:
        headers = headers_of(scope)
        return (
            scope.get("method") == "POST"
            and scope["query_string"] in _QUERIES
            and headers.get(b"content-type") == _MESSAGE
            and 0 < int(headers.get(b"content-length", 0)) <= self._longest
            and b"content-encoding" not in headers
            and b"transfer-encoding" not in headers
        )

    async def _score(self, scope: Scope, raw: bytes, name: str, action: str) -> Scored:
        service, (scopes, score) = self._service, _WORK[action]
        await require_for_name(service, key := scope["state"]["key"], scopes, name)
        failed = scope["query_string"] == b"dmarc=fail"
        # The event loop serves connections in turn, so a user could take most of it by having many.
        may_stay = service.db.is_local and key.user_id is None
        if may_stay and not (recipient := recipient_named(service, name)).may_take_long:
            return score(service, recipient, raw, dmarc_failed=failed)
        return await in_scoring_thread(
            Request(scope),
            lambda: score(service, recipient_named(service, name), raw, dmarc_failed=failed),
        )


async def _body(receive: Receive) -> bytes:
    chunks = []
    while (message := await receive())["type"] == "http.request":
        chunks.append(message["body"])
        if not message["more_body"]:
            return b"".join(chunks)
    raise ClientDisconnect
