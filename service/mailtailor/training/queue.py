"""Putting trainings in the queue: those asked for, and those that new mail calls for."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from mailtailor.errors import Invalid, TooBusy
from mailtailor.ingest.corpora import corpora_for_training, corpus_named
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import corpora, jobs, locks, models, spaces, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.jobs import NewTask
from mailtailor.store.models import Recipe
from mailtailor.store.users import User
from mailtailor.training.methods.registry import DEFAULT_METHOD, METHODS

BASE_RECIPE = Recipe("base")
MOST_WAITING_FOR_A_USER = 20  # so that one user's key can't fill the queue
LONGEST_WAIT = 60  # times `quiet_seconds`, if mail keeps arriving
LONGEST_DELAY = timedelta(days=7)  # of changes that are too few to be worth a training


def request_training(
    service: Service,
    chosen: Sequence[User] | None = None,
    corpus_names: Sequence[str] | None = None,
    method: str | None = None,
    params: Mapping[str, Any] | None = None,
) -> str:
    """Queue a job and return its id, or that of an equal job that hasn't started."""
    recipe = _recipe(method or DEFAULT_METHOD, params or {}, corpus_names)
    with service.db.writing() as tx:
        locks.take(tx, "jobs")
        new_tasks = _tasks_for(tx, chosen, recipe)
        digest = _digest(new_tasks)
        if job_id := jobs.last_if_unstarted(tx, digest):
            return job_id
        if jobs.count_waiting(tx) >= service.settings.max_queued_jobs:
            raise TooBusy(f"{service.settings.max_queued_jobs} jobs are waiting already.")
        if chosen and jobs.count_waiting(tx, chosen[0].id) >= MOST_WAITING_FOR_A_USER:
            raise TooBusy(f"{MOST_WAITING_FOR_A_USER} jobs are waiting for {chosen[0].name!r}.")
        job_id = jobs.add(tx, new_tasks, digest, automatic=False)
    audit("training.requested", job=job_id, method=recipe.method, tasks=len(new_tasks))
    return job_id


def request_retraining(
    service: Service, user: User, params: Mapping[str, Any] | None = None
) -> str:
    """With the method, corpora and `params` of the user's live model, else the defaults."""
    with service.db.reading() as tx:
        recipe = _last_recipe(tx, user)
    params = recipe.params if params is None else params
    return request_training(service, [user], recipe.corpora, recipe.method, params)


def queue_retrainings(service: Service) -> str | None:
    """Queue a job for whatever has changed and then been left alone for a while."""
    with service.db.reading() as tx:
        if not _due(service, tx):  # the usual case needs no lock
            return None
    with service.db.writing() as tx:
        locks.take(tx, "jobs")
        if not (new_tasks := _due(service, tx)):
            return None
        users.note_training(tx, [task.user_id for task in new_tasks if task.user_id])
        job_id = jobs.add(tx, new_tasks, _digest(new_tasks), automatic=True)
    audit("training.requested", job=job_id, tasks=len(new_tasks))
    return job_id


def _recipe(method: str, params: Mapping[str, Any], corpus_names: Sequence[str] | None) -> Recipe:
    if method not in METHODS:
        raise Invalid(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    shape = METHODS[method].params
    try:
        checked = shape.model_validate(params).model_dump(exclude_unset=True)
    except ValidationError as error:
        faults = "; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())
        known = ", ".join(shape.model_fields) or "none"
        raise Invalid(f"Bad params for {method}: {faults}. It takes {known}.") from error
    return Recipe(method, checked, sorted(set(corpus_names)) if corpus_names else None)


def _tasks_for(tx: Transaction, chosen: Sequence[User] | None, recipe: Recipe) -> list[NewTask]:
    public = [corpus_named(tx, name) for name in recipe.corpora or []]
    trainable = {corpus.space for corpus in public or corpora.listed(tx)}
    may_skip = chosen is None and not recipe.corpora
    if chosen is None:
        chosen = [u for u in users.listed(tx) if not recipe.corpora or u.space in trainable]
    involved = sorted({user.space for user in chosen} or trainable or {spaces.MAIL})
    skipped = {}
    for space in involved:
        try:
            corpora_for_training(tx, space, recipe.corpora)
        except Invalid as problem:
            skipped[space] = f"Not trained. {problem.detail}"
            if not may_skip or len(skipped) == len(involved):
                raise
    # With the default corpora, the base model comes almost free: the users' tasks need it too.
    lagging = {} if recipe.corpora else spaces.changed(tx)
    bases = [s for s in involved if not chosen or s in lagging or not spaces.base_id(tx, s)]
    return [NewTask(None, space, BASE_RECIPE) for space in bases if space not in skipped] + [
        NewTask(user.id, user.space, recipe, skipped.get(user.space))
        for user in {u.id: u for u in chosen}.values()
    ]


def _due(service: Service, tx: Transaction) -> list[NewTask]:
    settings, moment = service.settings, now()
    quiet = timedelta(seconds=settings.quiet_seconds)
    if jobs.count_waiting(tx) >= settings.max_queued_jobs:
        return []
    lagging = spaces.due(tx, quiet_since=moment - quiet)
    waiting = users.due(
        tx,
        quiet_since=moment - quiet,
        waiting_since=moment - LONGEST_WAIT * quiet,
        rested_since=moment - timedelta(seconds=settings.retrain_seconds),
        least_share=settings.retrain_share,
        overdue_since=moment - LONGEST_DELAY,
    )
    return [NewTask(None, space, BASE_RECIPE) for space in lagging] + [
        NewTask(user.id, user.space, _last_recipe(tx, user)) for user in waiting
    ]


def _last_recipe(tx: Transaction, user: User) -> Recipe:
    if user.model_id is None:
        return Recipe(DEFAULT_METHOD)
    recipe = models.get(tx, user.model_id).recipe
    left = [c.name for c in corpora.listed(tx, user.space) if c.name in (recipe.corpora or [])]
    return replace(recipe, corpora=left or None)


def _digest(new_tasks: Sequence[NewTask]) -> str:
    written = json.dumps([asdict(task) for task in new_tasks], sort_keys=True)
    return hashlib.sha256(written.encode()).hexdigest()
