"""Feature spaces: each has one base model, made from all its corpora."""

from datetime import datetime

from sqlalchemy import bindparam, exists, insert, select, update

from mailtailor.store.database import Transaction, now
from mailtailor.store.jobs import UNFINISHED
from mailtailor.store.tables import spaces, tasks

MAIL = "mail"

_BASE = select(spaces.c.base_id).where(spaces.c.name == bindparam("name"))


def base_id(tx: Transaction, space: str) -> int | None:
    found: int | None = tx.scalar(_BASE, {"name": space})
    return found


def set_base(tx: Transaction, space: str, model_id: int) -> None:
    tx.execute(update(spaces).where(spaces.c.name == space).values(base_id=model_id))


def note_change(tx: Transaction, space: str) -> None:
    known = update(spaces).where(spaces.c.name == space)
    if not tx.execute(known.values(changed_at=now())).rowcount:
        tx.execute(insert(spaces).values(name=space, changed_at=now()))


def note_training(tx: Transaction, space: str) -> None:
    tx.execute(update(spaces).where(spaces.c.name == space).values(changed_at=None))


def changed(tx: Transaction) -> dict[str, datetime]:
    """The spaces whose base model lags behind, with the time of the last change to a corpus."""
    query = select(spaces.c.name, spaces.c.changed_at).where(spaces.c.changed_at.is_not(None))
    return dict(tx.execute(query).all())


def due(tx: Transaction, quiet_since: datetime) -> list[str]:
    in_line = exists().where(
        tasks.c.user_id.is_(None), tasks.c.space == spaces.c.name, tasks.c.state.in_(UNFINISHED)
    )
    return list(
        tx.scalars(select(spaces.c.name).where(spaces.c.changed_at <= quiet_since, ~in_line))
    )
