"""Trained models: users' own, and the base models that they are measured against."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, insert, select

from mailtailor.store.database import Transaction, now
from mailtailor.store.tables import models, spaces

BASE_VERSION = 0

c = models.c
_STORED = select(c.version, c.base_id, c.arrays).where(c.id == bindparam("id"))


@dataclass(frozen=True)
class Recipe:
    """What a training was asked for."""

    method: str
    params: dict[str, Any] = field(default_factory=dict)
    corpora: list[str] | None = None  # None: all of the space


@dataclass(frozen=True)
class TrainingReport:
    """What it had, and what it found."""

    corpora: list[str]
    messages: int = 0
    labels: int = 0
    seconds: float = 0
    spam_share: float | None = None
    warning: str | None = None
    stages: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class ModelRecord:
    id: int
    version: int
    base_id: int | None
    recipe: Recipe
    report: TrainingReport
    size: int
    created_at: datetime


def add(
    tx: Transaction,
    arrays: bytes,
    recipe: Recipe,
    report: TrainingReport,
    *,
    user_id: int | None = None,
    version: int = BASE_VERSION,
    base_id: int | None = None,
    signature: str | None = None,
    created_at: datetime | None = None,
) -> int:
    query = insert(models).values(
        user_id=user_id,
        version=version,
        base_id=base_id,
        signature=signature,
        recipe=asdict(recipe),
        report=asdict(report),
        created_at=created_at or now(),
        arrays=arrays,
    )
    model_id: int = tx.execute(query.returning(c.id)).scalar_one()
    return model_id


def get(tx: Transaction, model_id: int) -> ModelRecord:
    (record,) = _records(tx, c.id == model_id)
    return record


def of_user(tx: Transaction, user_id: int) -> list[ModelRecord]:
    """Newest first."""
    return _records(tx, c.user_id == user_id)


def stored(tx: Transaction, model_id: int) -> tuple[int, int | None, bytes]:
    """Its version, the id of its base model, and its arrays."""
    version, base_id, blob = tx.execute(_STORED, {"id": model_id}).one()
    return version, base_id, blob


def arrays(tx: Transaction, model_id: int) -> bytes:
    return stored(tx, model_id)[2]


def base_with(tx: Transaction, signature: str) -> int | None:
    """Held until the transaction ends, so that it isn't cleared away as unused."""
    query = select(c.id).where(c.signature == signature).limit(1)
    found: int | None = tx.scalar(query.with_for_update(read=True, key_share=True))
    return found


def remove(tx: Transaction, model_ids: list[int]) -> None:
    tx.execute(delete(models).where(c.id.in_(model_ids)))


def remove_unused_bases(tx: Transaction) -> None:
    personal = models.alias()
    used = exists().where(personal.c.base_id == c.id) | exists().where(spaces.c.base_id == c.id)
    unused = select(c.id).where(c.user_id.is_(None), ~used).with_for_update(skip_locked=True)
    # Asked again under the lock: a training may have come to use one while the first query ran.
    tx.execute(delete(models).where(c.id.in_(tx.scalars(unused).all()), ~used))


def _records(tx: Transaction, condition: ColumnElement[bool]) -> list[ModelRecord]:
    size = func.length(c.arrays)
    query = select(c.id, c.version, c.base_id, c.recipe, c.report, size, c.created_at)
    return [
        ModelRecord(
            id, version, base_id, Recipe(**recipe), TrainingReport(**report), size, created_at
        )
        for id, version, base_id, recipe, report, size, created_at in tx.execute(
            query.where(condition).order_by(c.version.desc())
        )
    ]
