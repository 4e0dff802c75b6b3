"""Adding the console to the API's application."""

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from mailtailor.console import assets
from mailtailor.console.guard import error_page
from mailtailor.console.views import (
    deliveries,
    evaluation,
    messages,
    options,
    overview,
    rules,
    sign_in,
    training,
    trying,
    upload,
    users,
)
from mailtailor.web.problems import problem_response

VIEWS = (
    assets,
    sign_in,
    overview,
    upload,
    messages,
    training,
    trying,
    evaluation,
    options,
    deliveries,
    rules,
    users,
)


def add_console(app: FastAPI) -> None:
    for view in VIEWS:
        app.include_router(view.router, include_in_schema=False)
    for status in (404, 405):
        app.add_exception_handler(status, _no_such_route)


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/v1/"):
        return error_page(request, 404, "There is no page at this address.")
    return problem_response(error.status_code, error.detail, headers=error.headers)
