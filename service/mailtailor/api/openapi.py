"""What the OpenAPI document says beyond the routes: the key, the errors, examples."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from mailtailor.web import problems

_ID = "m1-5d41402abc4b2a76b9719d911017c592"
_WHEN = "2026-01-05T09:00:00Z"
_SCORED = {"id": _ID, "score": 0.81, "verdict": "spam", "margin": 1.47, "reason": "model"}
_MODEL = {"model": "personal", "model_version": 3}

EXAMPLES: dict[str, dict[str, Any]] = {
    "Classified": {"items": [_SCORED | _MODEL | {"spam_threshold": 0.68, "by_label": None}]},
    "Job": {
        "id": "0646f0c3a1b2c39f8e7d6c5b",
        "state": "running",
        "stage": "scoring",
        "progress": 0.45,
        "error": None,
        "warning": None,
        "tasks": 2,
        "automatic": False,
        "created_at": _WHEN,
    },
    "Labelled": {"id": _ID, "label": "ham", "changed": True},
    "Message": _SCORED
    | _MODEL
    | {
        "sender": "prizes@example.net",
        "sender_name": "Prize Office",
        "subject": "You have won",
        "date": _WHEN,
        "folder": "INBOX",
        "label": None,
        "label_source": None,
        "decided_by": "model",
    },
    "NewLabel": {"label": "ham"},
    "NewRule": {"rule": "allow"},
    "Problem": {
        "type": "urn:mailtailor:problem:not-found",
        "title": "Not Found",
        "status": 404,
        "detail": "There is no corpus 'archive'.",
    },
    "Receipt": {
        "added": 812,
        "duplicates": 3,
        "relabelled": 0,
        "skipped": [{"index": 17, "reason": "the message is empty"}],
        "skipped_count": 1,
        "label_withheld": {"added": 0, "duplicates": 0},
    },
    "Training": {"users": ["alice@example.org"], "method": "tpn2", "params": {"p": 0.3}},
    "TrueLabelsByUser": {"users": {"alice@example.org": {_ID: "spam", "m1-2c3d": "ham"}}},
    "UserChanges": {"aliases": ["a.smith@example.org"], "max_ham_lost": 0.001},
    "WantedKey": {"scope": "user", "user": "alice@example.org", "name": "laptop"},
}

_PROBLEM = {
    "description": "RFC 9457. After a failed upload it also has the fields of a `Receipt`.",
    "type": "object",
    "required": ["type", "title", "status", "detail"],
    "properties": {
        "status": {"type": "integer"},
        **{name: {"type": "string"} for name in ("type", "title", "detail", "request_id")},
    },
}
_FAILURE = {
    "description": "A problem, whose `detail` names the cause.",
    "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def describe(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title, version=app.version, summary=app.summary, routes=app.routes
    )
    document["security"] = [{"key": []}]
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas["Problem"] = dict(_PROBLEM)
    for name, example in EXAMPLES.items():
        schemas[name]["examples"] = [example]
    for operations in document["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = _FAILURE
    return document
