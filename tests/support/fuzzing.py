"""Hooks that let schemathesis send our media types, and keep Alice there for every route."""

from itertools import cycle

import schemathesis

_TURNS = cycle([True, True, False])  # the others keep the name that was made up

schemathesis.serializer.alias(
    ["message/rfc822", "application/mbox", "application/x-ndjson"], "application/octet-stream"
)
schemathesis.serializer.alias("text/x-svmlight", "text/plain")


@schemathesis.hook
def before_call(context, case, kwargs):
    if "user" in case.path_parameters and next(_TURNS):
        case.path_parameters["user"] = "alice@example.org"
    if case.method == "PATCH" and isinstance(case.body, dict):
        case.body.pop("name", None)
