"""Turn-taking between processes, until the end of the transaction.

Against deadlocks, a transaction locks in this order: a name from here, users, a job, tasks, base
models, spaces. Only the holder of "jobs" changes several users at once.
"""

from typing import Literal

from sqlalchemy import select, update

from mailtailor.store.database import Transaction
from mailtailor.store.tables import locks

Name = Literal["corpora", "first-key", "jobs", "names", "starter", "starter-modern"]


def take(tx: Transaction, name: Name) -> None:
    tx.execute(select(locks).where(locks.c.name == name).with_for_update()).one()


def is_done(tx: Transaction, name: Name) -> bool:
    return bool(tx.scalar(select(locks.c.done).where(locks.c.name == name)))


def first_time(tx: Transaction, name: Name) -> bool:
    """True in exactly one committed transaction over the database's life."""
    undone = update(locks).where(locks.c.name == name, ~locks.c.done)
    return tx.execute(undone.values(done=True)).rowcount == 1
