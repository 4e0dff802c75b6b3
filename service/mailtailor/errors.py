"""Failures that the caller can act on. Each front end renders them in its own way."""

from enum import IntEnum
from typing import Any, ClassVar


class Problem(Exception):
    """`kind` names it for programs, so it never changes; `detail` is for people."""

    status: ClassVar[int]
    kind: ClassVar[str]

    def __init__(self, detail: str, **facts: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.facts = facts

    @classmethod
    def type(cls) -> str:
        """As a problem document gives it."""
        return f"urn:mailtailor:problem:{cls.kind}"


class Unauthorized(Problem):
    status = 401
    kind = "unauthorized"


class Forbidden(Problem):
    status = 403
    kind = "forbidden"


class NotFound(Problem):
    status = 404
    kind = "not-found"


class Conflict(Problem):
    status = 409
    kind = "conflict"


class TooLarge(Problem):
    status = 413
    kind = "too-large"


class Invalid(Problem):
    status = 422
    kind = "invalid"


class NothingReadable(Invalid):
    kind = "nothing-readable"


class TooBusy(Problem):
    status = 429
    kind = "too-busy"


class Unavailable(Problem):
    status = 503
    kind = "unavailable"


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    UNREACHABLE = 3
    PARTLY = 4  # done, but some messages could not be read
    SPAM = 5


class Failure(Exception):
    """Ends a command with this message and code."""

    def __init__(self, message: str, code: Exit = Exit.FAILED) -> None:
        super().__init__(message)
        self.code = code
