"""The queue, as workers see it. A task is held on a lease that its worker keeps renewing."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Any

from sqlalchemy import Row, exists, func, select, update

from mailtailor.store.database import Transaction, now
from mailtailor.store.models import Recipe
from mailtailor.store.tables import jobs, tasks

MOST_ATTEMPTS = 3

t = tasks.c
_earlier = tasks.alias()
# The tasks of a line run one at a time and in order, so that an older model never replaces a newer.
_BLOCKED = exists().where(_earlier.c.line == t.line, _earlier.c.id < t.id)
_READY = select(t.id).where(t.state == "queued", ~_BLOCKED).order_by(t.turn, t.id)


@dataclass(frozen=True)
class Task:
    id: int
    attempt: int
    job_id: str
    user_id: int | None
    space: str
    recipe: Recipe
    automatic: bool
    repeats: list[int]  # tasks that wait behind it for the same thing, and that it answers too


def ready(tx: Transaction, limit: int) -> int:
    """How many tasks could start now, counted up to the limit."""
    return len(tx.execute(_READY.limit(limit)).all())


def claim(tx: Transaction) -> Task | None:
    task_id = tx.scalar(_READY.limit(1).with_for_update(skip_locked=True, of=tasks))
    if task_id is None:
        return None
    query = update(tasks).where(t.id == task_id)
    started = query.values(state="running", stage="loading", attempt=t.attempt + 1, seen_at=now())
    row = tx.execute(started.returning(tasks)).one()
    automatic = tx.execute(select(jobs.c.automatic).where(jobs.c.id == row.job_id)).scalar_one()
    repeats = [] if automatic else _repeats(tx, row)  # an automatic one may be held back
    recipe = Recipe(**row.recipe)
    return Task(row.id, row.attempt, row.job_id, row.user_id, row.space, recipe, automatic, repeats)


def report(tx: Transaction, task: Task, **values: Any) -> bool:
    """Renew the lease and set columns. False once the task was cancelled, deleted or retaken."""
    held = update(tasks).where(t.id == task.id, t.attempt == task.attempt, t.state == "running")
    return tx.execute(held.values(seen_at=now(), **values)).rowcount == 1


def succeed(tx: Transaction, task: Task, model_version: int, warning: str | None = None) -> bool:
    """End the task and its repeats. False as for `report`."""
    outcome = {"state": "succeeded", "model_version": model_version, "warning": warning}
    if not report(tx, task, stage=None, **outcome):
        return False
    # One that is locked is being cancelled or deleted; waiting for it could deadlock.
    repeats = select(t.id, t.state).where(t.id.in_(task.repeats)).with_for_update(skip_locked=True)
    if ids := [row.id for row in tx.execute(repeats) if row.state == "queued"]:
        tx.execute(update(tasks).where(t.id.in_(ids)).values(seen_at=now(), **outcome))
    return True


def any_lapsed(tx: Transaction, unseen_since: datetime) -> bool:
    query = select(t.id).where(t.state == "running", t.seen_at < unseen_since)
    return tx.execute(query.limit(1)).first() is not None


def take_back_lapsed(tx: Transaction, unseen_since: datetime) -> int:
    """Queue or give up the tasks of silent workers. Returns how many there were."""
    # A task that is locked is being published or cancelled. Waiting for it would hold up the rest.
    silent = select(t.id).where(t.state == "running", t.seen_at < unseen_since)
    ids = tx.scalars(silent.with_for_update(skip_locked=True)).all()
    lapsed = update(tasks).where(t.id.in_(ids), t.state == "running")
    error = f"The worker was lost {MOST_ATTEMPTS} times. It may have run out of memory or disk."
    given_up = lapsed.where(t.attempt >= MOST_ATTEMPTS)
    tx.execute(given_up.values(state="failed", stage=None, error=error, seen_at=now()))
    tx.execute(lapsed.values(state="queued", stage=None, progress=0, seen_at=now()))
    return len(ids)


def count_by_state(tx: Transaction) -> dict[str, int]:
    return dict(tx.execute(select(t.state, func.count()).group_by(t.state)).all())


def _repeats(tx: Transaction, task: Row[*tuple[Any, ...]]) -> list[int]:
    """Up to the first with another recipe: the last request decides which model is live."""
    in_line = select(t.id, t.recipe).where(t.line == task.line, t.space == task.space)
    behind = sorted(row for row in tx.execute(in_line) if row.id > task.id)
    return [row.id for row in takewhile(lambda row: row.recipe == task.recipe, behind)]
