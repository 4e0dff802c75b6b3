"""The ids of messages that retention has removed, so that an import doesn't bring them back."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select

from mailtailor.store.database import Transaction
from mailtailor.store.messages import BATCH
from mailtailor.store.tables import expired_messages

c = expired_messages.c


class Expired(NamedTuple):
    id: str
    seen: int  # so that our own filing in Junk is still known as that
    expired_at: datetime


def add(tx: Transaction, user_id: int, expired: Sequence[Expired]) -> None:
    if expired:
        rows = [{"user_id": user_id, **one._asdict()} for one in expired]
        tx.execute(insert(expired_messages), rows)


def seen_of(tx: Transaction, user_id: int, ids: Collection[str]) -> dict[str, int]:
    query = select(c.id, c.seen).where(c.user_id == user_id, c.id.in_(ids))
    return {row.id: row.seen for row in tx.execute(query)}


def of_user(tx: Transaction, user_id: int) -> Iterator[Expired]:
    query = select(c.id, c.seen, c.expired_at).where(c.user_id == user_id).order_by(c.id)
    return map(Expired._make, tx.execute(query.execution_options(yield_per=BATCH)))


def remove(tx: Transaction, user_id: int, ids: Collection[str]) -> None:
    if ids:
        tx.execute(delete(expired_messages).where(c.user_id == user_id, c.id.in_(ids)))


def beyond(tx: Transaction, user_id: int, most: int) -> list[str]:
    """Some of the oldest, if the user has more than `most`."""
    surplus = tx.execute(select(func.count()).where(c.user_id == user_id)).scalar_one() - most
    query = select(c.id).where(c.user_id == user_id).order_by(c.expired_at)
    return list(tx.scalars(query.limit(min(surplus, BATCH)))) if surplus > 0 else []
