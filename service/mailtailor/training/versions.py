"""A user's models: which is live, going back to an earlier one, deleting one."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mailtailor.accounts.users import current_user
from mailtailor.errors import NotFound
from mailtailor.logs import audit
from mailtailor.scoring import scorers, stored_scores
from mailtailor.service import Service
from mailtailor.store import jobs, locks, models, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.models import ModelRecord
from mailtailor.store.users import User


@dataclass(frozen=True)
class Stage:
    name: str
    rounds: int | None = None
    positives: float | None = None
    pi: float | None = None


@dataclass(frozen=True)
class Model:
    """`messages` and `labels` count what the user had when it was trained."""

    version: int
    live: bool
    method: str
    params: dict[str, Any]
    corpora: list[str]
    messages: int
    labels: int
    spam_share: float | None
    warning: str | None
    stages: list[Stage]
    seconds: float
    bytes: int
    created_at: datetime


def describe(record: ModelRecord, user: User) -> Model:
    report = record.report
    return Model(
        version=record.version,
        live=record.id == user.model_id,
        method=record.recipe.method,
        params=record.recipe.params,
        corpora=report.corpora,
        messages=report.messages,
        labels=report.labels,
        spam_share=report.spam_share,
        warning=report.warning,
        stages=[
            Stage(s["name"], s.get("rounds"), s.get("positives"), s.get("pi"))
            for s in report.stages
        ],
        seconds=report.seconds,
        bytes=record.size,
        created_at=record.created_at,
    )


def list_models(service: Service, user: User) -> list[Model]:
    with service.db.reading() as tx:
        user = current_user(tx, user)
        return [describe(record, user) for record in models.of_user(tx, user.id)]


def read_model(service: Service, user: User, version: int) -> Model:
    with service.db.reading() as tx:
        return describe(_record(tx, user, version), current_user(tx, user))


def activate(service: Service, user: User, version: int) -> Model:
    with service.db.writing() as tx:
        locks.take(tx, "jobs")  # so that no automatic training is queued behind its back
        user = current_user(tx, user, lock=True)
        record = _record(tx, user, version)
        jobs.cancel_automatic(tx, user.id)
        # Counted as a training, so that an automatic one doesn't replace it straight away.
        user = users.change(tx, user.id, model_id=record.id, trained_at=now())
        stored_scores.rescore(tx, user, scorers.stored_scorer(service, tx, user, record.id))
    audit("model.activated", user=user.name, version=version)
    return describe(record, user)


def delete_model(service: Service, user: User, version: int) -> None:
    """Without their live model, a user is served by the base model."""
    with service.db.writing() as tx:
        user = current_user(tx, user, lock=True)
        record = _record(tx, user, version)
        if record.id == user.model_id:
            users.change(tx, user.id, model_id=None)
        models.remove(tx, [record.id])
    audit("model.deleted", user=user.name, version=version)


def _record(tx: Transaction, user: User, version: int) -> ModelRecord:
    for record in models.of_user(tx, user.id):
        if record.version == version:
            return record
    raise NotFound(f"{user.name!r} has no model of version {version}.")
