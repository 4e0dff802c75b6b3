"""Allow and deny rules, and the mail that says whom a user knows. No user means the site."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, func, insert, literal, select

from mailtailor.mail.label import Label, Rule, Source
from mailtailor.store.database import Transaction, now
from mailtailor.store.messages import IS_SENT
from mailtailor.store.search import has_words
from mailtailor.store.tables import messages, sender_rules

r, m = sender_rules.c, messages.c


@dataclass(frozen=True)
class SenderRule:
    """`sender` is an address, or a domain with all its subdomains."""

    sender: str
    rule: Rule
    created_at: datetime


class Contact(NamedTuple):
    """A message that the user wrote or labelled."""

    sender: str
    label: Label | None
    source: Source
    labelled_at: datetime
    forged: bool
    sent: bool
    sent_id: bytes
    recipients: bytes
    date: datetime | None
    added_at: datetime


# Built once, since a message for a user who is not in memory waits for these.
_RULES = select(r.sender, r.rule).limit(bindparam("most"))
_SITE_RULES = _RULES.where(r.user_id.is_(None))
_USERS_RULES = _RULES.where(r.user_id == bindparam("user"))
_SITE_REVISION = select(func.count(), func.max(r.id)).where(r.user_id.is_(None))
_CONTACTS = (
    select(m.sender, m.label, m.label_source, func.coalesce(m.labelled_at, m.added_at), m.forged)
    .add_columns(IS_SENT, m.sent_id, m.recipients, m.date, m.added_at)
    .where(m.user_id == bindparam("user"))
    .where(m.label_source.in_([literal(source) for source in ("person", "folder", "sent")]))
    .limit(bindparam("most"))
)
_ALL = 2**31 - 1


def rules(tx: Transaction, user_id: int | None, most: int = _ALL) -> dict[str, Rule]:
    query = _SITE_RULES if user_id is None else _USERS_RULES
    return dict(tx.execute(query, {"user": user_id, "most": most}).all())


def get(tx: Transaction, user_id: int | None, sender: str) -> SenderRule | None:
    query = select(r.sender, r.rule, r.created_at).where(_of(user_id), r.sender == sender)
    row = tx.execute(query).first()
    return SenderRule(*row) if row else None


def listed(
    tx: Transaction,
    user_id: int | None,
    after: str = "",
    limit: int | None = None,
    rule: Rule | None = None,
    search: str = "",
) -> list[SenderRule]:
    query = select(r.sender, r.rule, r.created_at).where(_of(user_id), r.sender > after)
    if rule:
        query = query.where(r.rule == rule)
    if search:
        query = query.where(has_words(search, r.sender))
    return [SenderRule(*row) for row in tx.execute(query.order_by(r.sender).limit(limit))]


def put(tx: Transaction, user_id: int | None, new: Mapping[str, Rule]) -> None:
    remove(tx, user_id, new)
    moment = now()
    add(tx, user_id, [SenderRule(sender, rule, moment) for sender, rule in new.items()])


def add(tx: Transaction, user_id: int | None, new: Collection[SenderRule]) -> None:
    if new:
        tx.execute(insert(sender_rules), [{"user_id": user_id, **vars(rule)} for rule in new])


def remove(tx: Transaction, user_id: int | None, senders: Collection[str]) -> None:
    query = delete(sender_rules).where(_of(user_id), r.sender == bindparam("which"))
    tx.execute(query, [{"which": sender} for sender in senders])


def site_revision(tx: Transaction) -> tuple[int, int | None]:
    """Differs whenever the site's rules do, since a row never changes and no id comes back."""
    count, last = tx.execute(_SITE_REVISION).one()
    return count, last


def contacts(tx: Transaction, user_id: int, most: int = _ALL) -> Iterator[Contact]:
    return map(Contact._make, tx.execute(_CONTACTS, {"user": user_id, "most": most}))


def _of(user_id: int | None) -> ColumnElement[bool]:
    return r.user_id.is_(None) if user_id is None else r.user_id == user_id
