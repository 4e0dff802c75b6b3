"""Following, cancelling and deleting jobs. A user's key sees only that user's part of a job."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from mailtailor import paging
from mailtailor.errors import NotFound
from mailtailor.logs import audit
from mailtailor.paging import Page
from mailtailor.service import Service
from mailtailor.store import jobs
from mailtailor.store.database import Transaction
from mailtailor.store.jobs import Job, Outcome
from mailtailor.store.keys import Key

_POSITION: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**31)])


def read_job(service: Service, key: Key, job_id: str) -> Job:
    with service.db.reading() as tx:
        return _job(tx, key, job_id)


def list_jobs(service: Service, key: Key, limit: int, cursor: str | None = None) -> Page[Job]:
    with service.db.reading() as tx:
        found = jobs.listed(tx, key.user_id, paging.position(cursor, paging.TEXT, ""), limit + 1)
    return paging.cut(found, limit, lambda job: job.id)


def list_tasks(
    service: Service, key: Key, job_id: str, limit: int, cursor: str | None = None
) -> Page[Outcome]:
    after = paging.position(cursor, _POSITION, -1)
    with service.db.reading() as tx:
        _job(tx, key, job_id)
        found = jobs.outcomes(tx, job_id, key.user_id, after=after, limit=limit + 1)
    return paging.cut(found, limit, lambda outcome: outcome.position)


def cancel_job(service: Service, key: Key, job_id: str) -> Job:
    """Models that have gone live stay; no other will."""
    with service.db.writing() as tx:
        jobs.cancel(tx, job_id, key.user_id)
        job = _job(tx, key, job_id)
    audit("job.cancelled", job=job_id)
    return job


def delete_job(service: Service, key: Key, job_id: str) -> None:
    with service.db.writing() as tx:
        _job(tx, key, job_id)
        jobs.remove(tx, job_id)
    audit("job.deleted", job=job_id)


def _job(tx: Transaction, key: Key, job_id: str) -> Job:
    if job := jobs.get(tx, job_id, key.user_id):
        return job
    raise NotFound(f"There is no job {job_id!r}.")
