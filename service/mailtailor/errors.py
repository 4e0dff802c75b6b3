"""Failures that the caller can act on. Each front door renders them in its own way."""

from typing import Any, ClassVar


class Problem(Exception):
    status: ClassVar[int]

    def __init__(self, detail: str, **facts: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.facts = facts


class Unauthorized(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class NotFound(Problem):
    status = 404


class Conflict(Problem):
    status = 409


class TooLarge(Problem):
    status = 413


class Invalid(Problem):
    status = 422


class TooBusy(Problem):
    status = 429


class Unavailable(Problem):
    status = 503
