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


def set_base(tx: Transaction, space: str, model_id: int, last_change: datetime | None) -> None:
    """The space goes on lagging if a corpus has changed since the `last_change` that was learnt."""
    known = update(spaces).where(spaces.c.name == space)
    tx.execute(known.values(base_id=model_id))
    tx.execute(known.where(spaces.c.changed_at == last_change).values(changed_at=None))


def note_change(tx: Transaction, space: str) -> None:
    known = update(spaces).where(spaces.c.name == space)
    if not tx.execute(known.values(changed_at=now())).rowcount:
        tx.execute(insert(spaces).values(name=space, changed_at=now()))


def changed(tx: Transaction) -> dict[str, datetime]:
    """The spaces whose base model lags behind, with the time of the last change to a corpus."""
    query = select(spaces.c.name, spaces.c.changed_at).where(spaces.c.changed_at.is_not(None))
    return dict(tx.execute(query).all())


def due(tx: Transaction, quiet_since: datetime) -> list[str]:
    """A training that failed or was cancelled is not repeated until asked for, or a new change."""
    given_up = tasks.c.state.in_(("failed", "cancelled")) & (tasks.c.seen_at >= spaces.c.changed_at)
    tried = exists().where(
        tasks.c.user_id.is_(None),
        tasks.c.space == spaces.c.name,
        tasks.c.state.in_(UNFINISHED) | given_up,
    )
    return list(tx.scalars(select(spaces.c.name).where(spaces.c.changed_at <= quiet_since, ~tried)))
