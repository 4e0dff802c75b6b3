"""API keys. Only their digests are kept."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import bindparam, delete, insert, select, update

from mailtailor.store.database import Transaction, now
from mailtailor.store.tables import keys, users

Scope = Literal["admin", "user", "classify", "deliver", "feedback", "metrics"]

c = keys.c
_TIMES = c.created_at, c.expires_at, c.last_used_at
_KEYS = select(c.id, c.name, c.scope, c.user_id, users.c.name, *_TIMES).outerjoin(users)
_BY_DIGEST = _KEYS.where(c.digest == bindparam("digest"))


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    scope: Scope
    user_id: Annotated[int | None, Field(exclude=True)] = None  # never leaves the server
    user: str | None = None
    created_at: datetime | None = None
    expires_at: datetime | None = None
    last_used_at: datetime | None = None

    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= now()


def add(
    tx: Transaction,
    digest: str,
    name: str,
    scope: Scope,
    user_id: int | None,
    expires_at: datetime | None,
) -> Key:
    values = {"digest": digest, "name": name, "scope": scope, "user_id": user_id}
    tx.execute(
        insert(keys).values(
            id=secrets.token_hex(8), created_at=now(), expires_at=expires_at, **values
        )
    )
    return Key(*tx.execute(_BY_DIGEST, {"digest": digest}).one())


def with_digest(tx: Transaction, digest: str) -> Key | None:
    row = tx.execute(_BY_DIGEST, {"digest": digest}).first()
    return Key(*row) if row else None


def with_id(tx: Transaction, key_id: str) -> Key | None:
    row = tx.execute(_KEYS.where(c.id == key_id)).first()
    return Key(*row) if row else None


def listed(tx: Transaction) -> list[Key]:
    return [Key(*row) for row in tx.execute(_KEYS.order_by(c.created_at))]


def note_use(tx: Transaction, key_id: str, moment: datetime) -> None:
    tx.execute(update(keys).where(c.id == key_id).values(last_used_at=moment))


def remove(tx: Transaction, key_id: str) -> bool:
    return tx.execute(delete(keys).where(c.id == key_id)).rowcount == 1
