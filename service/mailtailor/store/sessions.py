"""The console's sessions and sign-in links. Only the digests of their tokens are kept."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import delete, insert, select

from mailtailor.store.database import Transaction, now
from mailtailor.store.tables import sessions

Kind = Literal["link", "session"]

c = sessions.c


@dataclass(frozen=True)
class Grant:
    """A stored key has an id. The configured one has a seal, which ties it to the token."""

    key_id: str | None
    seal: str | None


def add(tx: Transaction, digest: str, kind: Kind, grant: Grant, expires_at: datetime) -> None:
    values = {"digest": digest, "kind": kind, "expires_at": expires_at}
    tx.execute(insert(sessions).values(**values, **asdict(grant)))


def get(tx: Transaction, digest: str, kind: Kind) -> Grant | None:
    query = select(c.key_id, c.seal).where(c.digest == digest, c.kind == kind, c.expires_at > now())
    row = tx.execute(query).first()
    return Grant(*row) if row else None


def remove(tx: Transaction, digest: str) -> bool:
    """True for only one of those who try at once."""
    return tx.execute(delete(sessions).where(c.digest == digest)).rowcount == 1


def remove_expired(tx: Transaction) -> None:
    tx.execute(delete(sessions).where(c.expires_at <= now()))
