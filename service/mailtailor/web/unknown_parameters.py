"""Query parameters that a route doesn't take. They are ignored, as ever, but not in silence."""

from collections.abc import Iterator
from urllib.parse import quote

from fastapi.dependencies.models import Dependant
from starlette.datastructures import QueryParams
from starlette.types import Scope

HEADER = b"mailtailor-ignored-parameters"
MOST_NAMED = 10
LONGEST_NAME = 50


def unknown_parameters(scope: Scope) -> list[str]:
    """Percent-encoded, and so safe in a header. Only for the API: pages read their own queries."""
    route = scope.get("route")
    if not (scope["query_string"] and route and route.path.startswith("/v1/")):
        return []
    unknown = QueryParams(scope["query_string"]).keys() - _taken_by(route.dependant) - {""}
    return [quote(name[:LONGEST_NAME], safe="") for name in sorted(unknown)[:MOST_NAMED]]


def _taken_by(dependant: Dependant) -> Iterator[str]:
    yield from (parameter.alias for parameter in dependant.query_params)
    for dependency in dependant.dependencies:
        yield from _taken_by(dependency)
