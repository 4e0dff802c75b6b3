"""Signing in, with a key or with a link, and signing out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from mailtailor.accounts import sessions
from mailtailor.console.guard import COOKIE, OpenRoute
from mailtailor.console.pages import link, page, redirect
from mailtailor.errors import Forbidden, Unauthorized

router = APIRouter(route_class=OpenRoute)

Field = Annotated[str, Form()]

_OWN_PATH = re.compile(r"/(\w[\w/@%.~-]*)?(\?[!-~]*)?", re.ASCII)


def sign_in_link(url: str, token: str) -> str:
    """Browsers send no fragment, so neither this server nor a proxy can log the token."""
    return f"{url}/sign-in#{token}"


@router.get("/sign-in")
async def show_sign_in(request: Request, next: str = "") -> Response:
    return page(request, "sign_in.html", next=next)


@router.get(f"/{sessions.OWNERS_PAGE}")
async def show_welcome(request: Request) -> Response:
    return page(request, "welcome.html", days=sessions.OWNERS_SESSION.days)


@router.post("/sign-in")
def sign_in(request: Request, key: Field = "", token: Field = "", next: Field = "") -> Response:
    service, earlier = request.app.state.service, request.cookies.get(COOKIE)
    response = redirect(next if _OWN_PATH.fullmatch(next) else "/")
    try:
        if not (token or key):
            raise Unauthorized("This link is not whole. Copy all of it, or ask for another.")
        if token:
            session = sessions.sign_in_with_link(service, token)
        else:
            session = sessions.Session(sessions.sign_in_with_key(service, key.strip()))
    except Unauthorized as problem:
        if token and earlier and sessions.key_of_session(service, earlier):
            return response  # the link was clicked a second time
        raise Forbidden(problem.detail) from problem
    if earlier:
        sessions.sign_out(service, earlier)
    max_age = int(session.kept_for.total_seconds()) if session.kept_for else None
    response.set_cookie(
        COOKIE, session.token, max_age, httponly=True, samesite="lax", secure=_has_tls(request)
    )
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    if token := request.cookies.get(COOKIE):
        sessions.sign_out(request.app.state.service, token)
    response = redirect(link("sign-in", done="signed-out"))
    response.delete_cookie(COOKIE, httponly=True, secure=_has_tls(request))
    return response


def _has_tls(request: Request) -> bool:
    """The browser's word for it holds behind any proxy, with nothing to configure."""
    return request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
