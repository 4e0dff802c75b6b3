"""Authentication, before a byte of the body is read."""

from starlette.types import ASGIApp, Receive, Scope, Send

from mailtailor.accounts import access
from mailtailor.errors import Problem, Unauthorized
from mailtailor.logs import actor
from mailtailor.service import Service
from mailtailor.store.keys import Key
from mailtailor.web.headers import headers_of
from mailtailor.web.problems import response_to
from mailtailor.web.threads import read_briefly

GUARDED = ("/v1/", "/metrics")


class Authenticate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].startswith(GUARDED):
            try:
                key = await self._key(headers_of(scope).get(b"authorization", b""))
            except Problem as problem:
                await response_to(problem)(scope, receive, send)
                return
            scope["state"]["key"] = key
            actor.set(f"key:{key.id}")
        await self._app(scope, receive, send)

    async def _key(self, header: bytes) -> Key:
        scheme, _, secret = header.decode("latin-1").partition(" ")
        if scheme.lower() != "bearer" or not (secret := secret.strip()):
            raise Unauthorized("Send an API key in the header 'Authorization: Bearer KEY'.")
        if access.is_configured_admin(self._service, secret):  # needs no database, so no thread
            return access.CONFIGURED_ADMIN
        return await read_briefly(self._service, lambda: access.authenticate(self._service, secret))
