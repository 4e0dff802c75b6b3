"""Every error as an RFC 9457 problem document."""

import errno
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from mailtailor.errors import Problem, Unavailable
from mailtailor.logs import ANONYMOUS, actor, request_id, warn

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS_NAMED = 5
TYPES = {kind.status: kind.type() for kind in Problem.__subclasses__()}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "30"},
    503: {"Retry-After": "5"},
}


def problem_response(
    status: int,
    detail: str,
    facts: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    type: str | None = None,
) -> Response:
    document = {
        "type": type or TYPES.get(status, "about:blank"),
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "request_id": request_id.get(),
        **(facts or {}),
    }
    return Response(json.dumps(document), status, headers or HEADERS.get(status), MEDIA_TYPE)


def response_to(problem: Problem) -> Response:
    return problem_response(problem.status, told_of(problem), problem.facts, type=problem.type())


def told_of(problem: Problem) -> str:
    """The cause of an outage may name the database's address, so strangers aren't told it."""
    if not isinstance(problem, Unavailable):
        return problem.detail
    warn("request.unavailable", detail=problem.detail)
    return "The database doesn't answer." if actor.get() == ANONYMOUS else problem.detail


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(Problem)
    async def ours(_: Request, problem: Problem) -> Response:
        return response_to(problem)

    @app.exception_handler(HTTPException)
    async def of_http(_: Request, error: HTTPException) -> Response:
        return problem_response(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(RequestValidationError)
    async def of_validation(request: Request, error: RequestValidationError) -> Response:
        faults = [f"{'.'.join(map(str, e['loc']))[:100]}: {e['msg']}." for e in error.errors()]
        if error.body and "json" not in request.headers.get("content-type", ""):
            faults = ["Send the body with Content-Type: application/json."]
        return problem_response(422, " ".join(faults[:MOST_FAULTS_NAMED]))

    @app.exception_handler(OSError)
    async def of_disk(_: Request, error: OSError) -> Response:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise error
        return response_to(Unavailable("The disk for temporary files is full."))
