"""A request's headers for the middleware, which every message passes: Starlette's cost more."""

from starlette.types import Scope


def headers_of(scope: Scope) -> dict[bytes, bytes]:
    """The first value of each, by its name in lower case."""
    return dict(reversed(scope["headers"]))
