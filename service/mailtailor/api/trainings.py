"""Starting trainings and following them."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from mailtailor.accounts import access
from mailtailor.api.parameters import ADMINS_ONLY, Cursor, Limit, Manager, Text, TheService
from mailtailor.paging import Page
from mailtailor.store.jobs import Job, Outcome
from mailtailor.training import queue, tracking
from mailtailor.training.methods.registry import DEFAULT_METHOD, METHODS

router = APIRouter(prefix="/v1", tags=["training"])

Names = Annotated[list[Text], Field(min_length=1, max_length=100_000)]


class Training(BaseModel, extra="forbid"):
    """By default: every user that the key reaches, each with all corpora of their space."""

    users: Names | None = None
    corpora: Names | None = None
    method: Text | None = None
    params: dict[str, Any] | None = None


@dataclass
class Method:
    """`params` is a JSON schema. A method that `adapts` learns from the user's mail too."""

    name: str
    description: str
    default: bool
    adapts: bool
    params: dict[str, Any]


@router.get("/methods")
def list_methods(_: Manager) -> Page[Method]:
    return Page(
        [
            Method(
                name, m.description, name == DEFAULT_METHOD, m.adapts, m.params.model_json_schema()
            )
            for name, m in METHODS.items()
        ]
    )


@router.post("/trainings", status_code=202)
def start_training(
    service: TheService, key: Manager, response: Response, body: Training | None = None
) -> Job:
    """An equal job that hasn't started yet is returned in place of a new one."""
    asked = body or Training()
    names = asked.users or ([key.user] if key.user else None)
    users = [access.reach(service, key, name) for name in names] if names else None
    job_id = queue.request_training(service, users, asked.corpora, asked.method, asked.params)
    response.headers["Location"] = f"/v1/jobs/{job_id}"
    return tracking.read_job(service, key, job_id)


@router.get("/jobs")
def list_jobs(
    service: TheService, key: Manager, limit: Limit = 100, cursor: Cursor = None
) -> Page[Job]:
    """Newest first."""
    return tracking.list_jobs(service, key, limit, cursor)


@router.get("/jobs/{id}")
def read_job(service: TheService, key: Manager, id: str) -> Job:
    return tracking.read_job(service, key, id)


@router.get("/jobs/{id}/tasks")
def list_tasks(
    service: TheService, key: Manager, id: str, limit: Limit = 100, cursor: Cursor = None
) -> Page[Outcome]:
    """How the job went for each user. The task with no user is the base model's."""
    return tracking.list_tasks(service, key, id, limit, cursor)


@router.post("/jobs/{id}/cancel")
def cancel_job(service: TheService, key: Manager, id: str) -> Job:
    """Models that have gone live stay; no other will."""
    return tracking.cancel_job(service, key, id)


@router.delete("/jobs/{id}", status_code=204, dependencies=ADMINS_ONLY)
def delete_job(service: TheService, key: Manager, id: str) -> None:
    """Cancel the job and forget it."""
    tracking.delete_job(service, key, id)
