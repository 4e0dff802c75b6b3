"""What the administrator has switched for the whole site."""

from sqlalchemy import select, update

from mailtailor.store.database import Transaction
from mailtailor.store.tables import site

_WATCH_ONLY = select(site.c.watch_only)


def is_watch_only(tx: Transaction) -> bool:
    return bool(tx.scalar(_WATCH_ONLY))


def set_watch_only(tx: Transaction, is_on: bool) -> None:
    tx.execute(update(site).values(watch_only=is_on))
