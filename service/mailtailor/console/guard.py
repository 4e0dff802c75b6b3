"""What every request to the console passes, before a byte of its body is read."""

import re
from collections.abc import Callable, Coroutine
from typing import Any

from anyio import to_thread
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from mailtailor.accounts import sessions
from mailtailor.console import wording
from mailtailor.console.pages import link, page, redirect
from mailtailor.errors import Forbidden, Problem
from mailtailor.logs import actor
from mailtailor.web.catching_up import users_turn
from mailtailor.web.problems import told_of

COOKIE = "mailtailor_session"

_ORIGIN = re.compile(r"^https?://[^/]*")

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class OpenRoute(APIRoute):
    """Refuses changes that another site asks for, and shows failures as pages."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                if request.method != "GET" and not _is_from_own_page(request):
                    raise Forbidden("This request didn't come from the console's own pages.")
                if refusal := await self.refusal(request):
                    return refusal
                async with users_turn(getattr(request.state, "key", None)):
                    return await handle(request)
            except Problem as problem:
                return error_page(request, problem.status, told_of(problem))
            except HTTPException as error:
                return error_page(request, error.status_code, error.detail)
            except RequestValidationError as error:
                fault = error.errors()[0]
                return error_page(request, 422, f"{fault['loc'][1]}: {fault['msg']}.")

        return guarded

    async def refusal(self, request: Request) -> Response | None:
        return None


class SignedInRoute(OpenRoute):
    """Also needs a session, whose key it leaves in the request's state."""

    async def refusal(self, request: Request) -> Response | None:
        service, token = request.app.state.service, request.cookies.get(COOKIE)
        if token and (key := await to_thread.run_sync(sessions.key_of_session, service, token)):
            request.state.key = key
            actor.set(f"key:{key.id}")
            return None
        had_session = token or _is_from_script(request)
        return redirect(link("sign-in", next=_page_of(request), done=had_session and "ended"))


def error_page(request: Request, status: int, detail: str) -> Response:
    return page(request, "error.html", status, title=wording.failure(status), error=detail)


def _is_from_script(request: Request) -> bool:
    return "referer" in request.headers and "text/html" not in request.headers.get("accept", "")


def _page_of(request: Request) -> str | None:
    """Where to come back to after signing in: the page asked for, or the one whose script asks."""
    if request.method == "GET" and not _is_from_script(request):
        path, query = (request.scope[p].decode("latin-1") for p in ("raw_path", "query_string"))
    else:
        path, _, query = _ORIGIN.sub("", request.headers.get("referer", "")).partition("?")
    address = f"{path}?{query}" if query else path
    return None if address == "/" else address


def _is_from_own_page(request: Request) -> bool:
    """The defence against CSRF: browsers set these headers, and no page can forge them.

    They send the first only over TLS and to loopback. A request with neither is refused.
    """
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin", "")
    return origin.partition("://")[2] == request.headers.get("host")
