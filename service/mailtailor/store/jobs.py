"""Jobs, as whoever asked for one sees it. A job's state is derived from its tasks."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, delete, exists, func, insert, select, true, update

from mailtailor.store.database import Transaction, now
from mailtailor.store.models import Recipe
from mailtailor.store.tables import jobs, tasks, users

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
TaskState = Literal[State, "skipped"]
UNFINISHED = ("queued", "running")

t = tasks.c


@dataclass(frozen=True)
class NewTask:
    """One model to train: a user's, or else the base model of the space."""

    user_id: int | None
    space: str
    recipe: Recipe
    why_skipped: str | None = None  # then it never runs, and has no say in its job's state


@dataclass(frozen=True)
class Job:
    """`error` and `warning` name the first user who has one. The job's tasks have them all."""

    id: str
    state: State
    stage: str | None
    progress: float
    error: str | None
    warning: str | None
    tasks: int
    automatic: bool
    created_at: datetime


@dataclass(frozen=True)
class Outcome:
    position: int
    user: str | None
    state: TaskState
    stage: str | None
    model_version: int | None
    warning: str | None
    error: str | None


def add(tx: Transaction, new_tasks: Sequence[NewTask], digest: str, automatic: bool) -> str:
    moment = now()
    job_id = f"{int(moment.timestamp() * 1e6):014x}{secrets.token_hex(5)}"  # sorts by age
    tx.execute(
        insert(jobs).values(id=job_id, digest=digest, automatic=automatic, created_at=moment)
    )
    fresh = {"job_id": job_id, "attempt": 0, "progress": 0, "seen_at": moment}
    # Each job starts just behind the head of the queue, and from there they take turns. So a small
    # job doesn't wait for the end of a large one, and no stream of new jobs starves an old one.
    head = tx.scalar(select(func.min(t.turn)).where(t.state == "queued")) or 0
    rows = [
        fresh | _row(task) | {"position": place, "turn": head + 1 + place}
        for place, task in enumerate(new_tasks)
    ]
    tx.execute(insert(tasks), rows)
    return job_id


def last_if_unstarted(tx: Transaction, digest: str) -> str | None:
    """An equal job that is still to run, and that no later request for its users would undo."""
    # Never an automatic one, which may be held back or cancelled by a rollback.
    equal = select(func.max(jobs.c.id)).where(jobs.c.digest == digest, ~jobs.c.automatic)
    job_id: str | None = tx.scalar(equal)
    later = tasks.alias()
    overtaken = exists().where(later.c.line == t.line, later.c.id > t.id)
    spoilt = select(t.id).where(
        t.job_id == job_id, t.state.not_in(("queued", "skipped")) | overtaken
    )
    return None if tx.execute(spoilt.limit(1)).first() else job_id


def count_waiting(tx: Transaction, user_id: int | None = None) -> int:
    query = select(func.count(t.job_id.distinct())).where(t.state == "queued")
    return tx.scalar(query if user_id is None else query.where(t.user_id == user_id)) or 0


def get(tx: Transaction, job_id: str, user_id: int | None = None) -> Job | None:
    """With `user_id`, here and below, only that user's part of a job is seen."""
    job = tx.execute(select(jobs).where(jobs.c.id == job_id)).first()
    query = select(t.state, func.count(), func.sum(t.progress), func.count(t.warning))
    groups = tx.execute(query.where(_of(job_id, user_id)).group_by(t.state)).all()
    if job is None or (user_id is not None and not groups):
        return None
    counts = {state: count for state, count, _, _ in groups if state != "skipped"}
    done = sum(
        progress if state in UNFINISHED else counts.get(state, 0)
        for state, _, progress, _ in groups
    )
    warned = sum(warnings for *_, warnings in groups)
    running = outcomes(tx, job_id, user_id, state="running") if "running" in counts else []
    failed = outcomes(tx, job_id, user_id, state="failed") if "failed" in counts else []
    return Job(
        id=job_id,
        state=_state(counts) if counts else (user_id is None and job.last_state) or "cancelled",
        stage=running[0].stage if running else None,
        progress=done / sum(counts.values()) if counts else 1,
        error=_error(failed[0], counts["failed"]) if failed else None,
        warning=_warning(tx, job_id, user_id, warned) if warned else None,
        tasks=sum(count for _, count, _, _ in groups),
        automatic=job.automatic,
        created_at=job.created_at,
    )


def listed(tx: Transaction, user_id: int | None, before: str, limit: int) -> list[Job]:
    """Newest first."""
    query = select(jobs.c.id).order_by(jobs.c.id.desc()).limit(limit)
    if before:
        query = query.where(jobs.c.id < before)
    if user_id is not None:
        query = query.where(jobs.c.id.in_(select(t.job_id).where(t.user_id == user_id)))
    return [job for job_id in tx.scalars(query).all() if (job := get(tx, job_id, user_id))]


def outcomes(
    tx: Transaction,
    job_id: str,
    user_id: int | None = None,
    *,
    state: State | None = None,
    after: int = -1,
    limit: int = 1,
) -> list[Outcome]:
    query = (
        select(t.position, users.c.name, t.state, t.stage, t.model_version, t.warning, t.error)
        .outerjoin(users)
        .where(_of(job_id, user_id), t.position > after, t.state == state if state else true())
    )
    return [Outcome(*row) for row in tx.execute(query.order_by(t.position).limit(limit))]


def cancel(tx: Transaction, job_id: str, user_id: int | None) -> None:
    # The job first: two that cancel or delete it might lock its tasks in different orders.
    tx.execute(select(jobs.c.id).where(jobs.c.id == job_id).with_for_update(key_share=True))
    query = update(tasks).where(_of(job_id, user_id), t.state.in_(UNFINISHED))
    tx.execute(query.values(state="cancelled", stage=None, seen_at=now()))


def cancel_automatic(tx: Transaction, user_id: int) -> None:
    """The user's part in each such job, be it waiting or running."""
    query = select(t.job_id).join(jobs).where(t.line == user_id, jobs.c.automatic)
    for job_id in tx.scalars(query.order_by(t.job_id)).all():
        cancel(tx, job_id, user_id)


def keep_last_states(tx: Transaction, user_id: int) -> None:
    """Call this before a user's tasks go, or a job that had no others would seem cancelled."""
    other = tasks.alias()
    has_others = exists().where(
        other.c.job_id == t.job_id, other.c.id != t.id, other.c.state != "skipped"
    )
    ended = t.state.in_(("succeeded", "failed"))
    query = select(t.job_id, t.state).where(t.user_id == user_id, ended, ~has_others)
    for job_id, state in tx.execute(query.order_by(t.job_id)).all():
        tx.execute(update(jobs).where(jobs.c.id == job_id).values(last_state=state))


def remove(tx: Transaction, job_id: str) -> None:
    tx.execute(delete(jobs).where(jobs.c.id == job_id))


def remove_ended(tx: Transaction, created_before: datetime) -> None:
    unfinished = exists().where(t.job_id == jobs.c.id, t.state.in_(UNFINISHED))
    tx.execute(delete(jobs).where(jobs.c.created_at < created_before, ~unfinished))


def _row(task: NewTask) -> dict[str, object]:
    row = asdict(task)
    why = row.pop("why_skipped")
    return row | {"state": "skipped" if why else "queued", "warning": why}


def _of(job_id: str, user_id: int | None) -> ColumnElement[bool]:
    return (t.job_id == job_id) & (true() if user_id is None else t.user_id == user_id)


def _state(counts: dict[str, int]) -> State:
    if counts.keys() == {"queued"}:
        return "queued"
    if counts.keys() & UNFINISHED:
        return "running"
    if "failed" in counts:
        return "failed"
    return "succeeded" if counts.keys() == {"succeeded"} else "cancelled"


def _error(first: Outcome, failures: int) -> str:
    others = f" ({failures - 1} more failed.)" if failures > 1 else ""
    return f"{first.user or 'Base model'}: {first.error}{others}"


def _warning(tx: Transaction, job_id: str, user_id: int | None, warned: int) -> str:
    """That a user was skipped comes first."""
    query = select(users.c.name, t.warning).select_from(tasks.join(users))
    query = query.where(_of(job_id, user_id), t.warning.is_not(None))
    name, warning = tx.execute(query.order_by(t.state != "skipped", t.position).limit(1)).one()
    return f"{name}: {warning}" + (f" ({warned - 1} more with a warning.)" if warned > 1 else "")
