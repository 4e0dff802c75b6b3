"""Users and their names."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    or_,
    select,
    update,
)

from mailtailor.store.database import Transaction, now
from mailtailor.store.search import has_words
from mailtailor.store.tables import (
    Moment,
    deliveries,
    expired_messages,
    rechecks,
    spaces,
    tasks,
    user_names,
    users,
)


@dataclass(frozen=True, slots=True)
class User:
    id: int
    key: str
    name: str
    space: str
    in_pool: bool
    max_ham_lost: float | None
    message_count: int
    label_count: int
    model_id: int | None
    scored_with: int | None
    last_version: int
    changed_since: datetime | None
    changed_at: datetime | None
    trained_at: datetime | None
    created_at: datetime
    senders_revision: int
    decided_with: int
    feature_bytes: int
    watch_only: bool | None
    changed_share: float


# Puts a user first in line for an automatic training.
OVERDUE = dict.fromkeys(
    ("changed_since", "changed_at", "trained_at"), datetime(2000, 1, 1, tzinfo=UTC)
)

_BY_NAME = select(users).join(user_names).where(user_names.c.name == bindparam("name"))
_NAMES = select(user_names.c.name).where(user_names.c.user_id == bindparam("user"))


def named(tx: Transaction, name: str) -> User | None:
    row = tx.execute(_BY_NAME, {"name": name}).first()
    return User(*row) if row else None


def get(tx: Transaction, user_id: int, *, lock: bool = False) -> User | None:
    """Whoever changes a user's mail, labels or models holds this lock."""
    query = select(users).where(users.c.id == user_id)
    row = tx.execute(query.with_for_update(key_share=True) if lock else query).first()
    return User(*row) if row else None


def listed(
    tx: Transaction, after: str = "", limit: int | None = None, search: str = ""
) -> list[User]:
    query = select(users).where(users.c.name > after).order_by(users.c.name).limit(limit)
    if search:
        by_any_name = select(user_names.c.user_id).where(has_words(search, user_names.c.name))
        query = query.where(users.c.id.in_(by_any_name))
    return [User(*row) for row in tx.execute(query)]


def totals(tx: Transaction) -> tuple[int, int]:
    """How many users, and how many messages of theirs."""
    query = select(func.count(), func.coalesce(func.sum(users.c.message_count), 0))
    count, messages = tx.execute(query).one()
    return count, messages


def add(tx: Transaction, name: str, space: str) -> User:
    counters = {"message_count": 0, "label_count": 0, "last_version": 0}
    values = {"key": secrets.token_hex(12), "name": name, "space": space, "created_at": now()}
    query = insert(users).values(in_pool=True, **values, **counters).returning(users)
    user = User(**tx.execute(query).mappings().one())
    set_names(tx, user.id, name, [])
    return user


def change(tx: Transaction, user_id: int, **values: Any) -> User:
    query = update(users).where(users.c.id == user_id).values(**values).returning(users)
    return User(**tx.execute(query).mappings().one())


def remove(tx: Transaction, user_id: int) -> None:
    tx.execute(delete(users).where(users.c.id == user_id))


def remove_some_records(tx: Transaction, user_id: int, most: int) -> int:
    """Up to `most` of each kind that a user can have many of, but for messages."""
    count = 0
    for key in (deliveries.c.number, expired_messages.c.id, rechecks.c.number):
        theirs = key.table.c.user_id == user_id
        some = select(key).where(theirs).limit(most)
        count += tx.execute(delete(key.table).where(theirs, key.in_(some))).rowcount
    return count


def aliases(tx: Transaction, user: User) -> list[str]:
    return sorted(set(tx.scalars(_NAMES, {"user": user.id})) - {user.name})


def set_names(tx: Transaction, user_id: int, name: str, aliases: Collection[str]) -> None:
    tx.execute(delete(user_names).where(user_names.c.user_id == user_id))
    tx.execute(insert(user_names), [{"name": n, "user_id": user_id} for n in {name, *aliases}])
    tx.execute(update(users).where(users.c.id == user_id).values(name=name))


def note_change(
    tx: Transaction, user: User, messages: int = 0, labels: int | None = None, refreshed: int = 0
) -> User:
    """Count what was added or removed, and put the user in line for a retraining.

    `labels` is how many more there are, and None if none has changed.
    """
    share = (abs(messages) + refreshed) / max(user.message_count, 1) if labels is None else 1.0
    return change(
        tx,
        user.id,
        message_count=users.c.message_count + messages,
        label_count=users.c.label_count + (labels or 0),
        changed_share=users.c.changed_share + share,
        **_changed_now(),
    )


def note_new_senders(tx: Transaction, user_id: int | None) -> None:
    """Outdate the address book of this user, or of all."""
    # Random, since a counter would give a number again after its transaction was rolled back.
    query = update(users).values(senders_revision=secrets.randbits(63))
    tx.execute(query if user_id is None else query.where(users.c.id == user_id))


def note_new_corpora(tx: Transaction, space: str, since: datetime) -> None:
    behind = update(users).where(users.c.space == space, users.c.trained_at < since)
    tx.execute(behind.values(changed_share=1, **_changed_now()))


def note_training(tx: Transaction, user_ids: Sequence[int]) -> None:
    seen = {"changed_since": None, "changed_at": None, "changed_share": 0, "trained_at": now()}
    tx.execute(update(users).where(users.c.id.in_(user_ids)).values(**seen))


def due(
    tx: Transaction,
    quiet_since: datetime,
    waiting_since: datetime,
    rested_since: datetime,
    least_share: float,
    overdue_since: datetime,
) -> list[User]:
    """Those with changes to learn, whose space has a model to start from."""
    in_line = exists().where(tasks.c.line == users.c.id)
    is_worth_it = or_(users.c.changed_share >= least_share, users.c.changed_since <= overdue_since)
    query = select(users).where(
        users.c.changed_since <= quiet_since,
        or_(users.c.changed_at <= quiet_since, users.c.changed_since <= waiting_since),
        or_(users.c.model_id.is_(None), (users.c.trained_at <= rested_since) & is_worth_it),
        users.c.space.in_(select(spaces.c.name).where(spaces.c.base_id.is_not(None))),
        ~in_line,
    )
    return [User(*row) for row in tx.execute(query.order_by(users.c.changed_since).limit(1000))]


def pool_members(tx: Transaction, space: str, limit: int, fewest_messages: int) -> list[User]:
    """A sample that nobody can get into by their choice of name: keys are random."""
    query = select(users).where(
        users.c.space == space, users.c.in_pool, users.c.message_count >= fewest_messages
    )
    sample = [User(*row) for row in tx.execute(query.order_by(users.c.key).limit(limit))]
    return sorted(sample, key=lambda user: user.name)


def _changed_now() -> dict[str, ColumnElement[datetime]]:
    moment = literal(now(), Moment)
    return {"changed_at": moment, "changed_since": func.coalesce(users.c.changed_since, moment)}
