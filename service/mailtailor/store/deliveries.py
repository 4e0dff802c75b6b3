"""The record of each delivery. Its correction is never stored: it follows from today's label."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Date,
    and_,
    case,
    delete,
    func,
    insert,
    literal,
    or_,
    select,
    tuple_,
    update,
)

from mailtailor.mail.label import Label, Reason, Verdict
from mailtailor.store.database import Transaction
from mailtailor.store.messages import BATCH
from mailtailor.store.search import has_words
from mailtailor.store.tables import Moment, deliveries, messages, users

Feedback = Literal["rescued", "missed", "confirmed"]
Position = tuple[datetime, int]

OWNERS_SOURCES = ("person", "folder")  # another filter's opinion corrects nothing

c = deliveries.c
_ITS_LABEL = and_(
    messages.c.user_id == c.user_id,
    messages.c.id == c.id,
    messages.c.label_source.in_(OWNERS_SOURCES),
)
_FEEDBACK = case(
    (and_(c.verdict == "spam", messages.c.label == "ham"), "rescued"),
    (and_(c.verdict == "spam", messages.c.label == "spam"), "confirmed"),
    (messages.c.label == "spam", "missed"),
).label("feedback")
_DAY = func.date(c.delivered_at, type_=Date)


@dataclass(frozen=True)
class Record:
    id: str
    delivered_at: datetime
    verdict: Verdict
    flagged: bool
    watch_only: bool
    score: float
    spam_threshold: float
    reason: Reason
    model_version: int
    sender: str
    sender_name: str
    subject: str
    message_id: str


@dataclass(frozen=True)
class Delivery(Record):
    """As it was at delivery, but for `label` and `feedback`, which say what its owner did since.

    `flagged` is whether the mail server was told that it is spam. `message_id` is the Message-ID.
    """

    user: str
    label: Label | None
    feedback: Feedback | None


@dataclass(frozen=True)
class Selection:
    search: str = ""
    verdict: Verdict | None = None
    feedback: Feedback | None = None
    since: datetime | None = None


class Count(NamedTuple):
    user: str
    day: date
    of: Verdict | Feedback | Literal["flagged"]
    number: int


_RECORD = [c[field.name] for field in fields(Record)]


def add(tx: Transaction, user_id: int, records: Sequence[Record]) -> None:
    if records:
        tx.execute(insert(deliveries), [{"user_id": user_id, **vars(r)} for r in records])


def page(
    tx: Transaction, user_id: int | None, selection: Selection, limit: int, after: Position | None
) -> list[tuple[Delivery, Position]]:
    """Newest first, of one user or of all."""
    query = (
        select(*_RECORD, users.c.name, messages.c.label, _FEEDBACK, c.number)
        .select_from(deliveries.join(users).outerjoin(messages, _ITS_LABEL))
        .where(*_conditions(user_id, selection))
        .order_by(c.delivered_at.desc(), c.number.desc())
    )
    if after:
        last = tuple_(literal(after[0], Moment), literal(after[1], c.number.type))
        query = query.where(c.delivered_at <= after[0], tuple_(c.delivered_at, c.number) < last)
    rows = tx.execute(query.limit(limit))
    return [(Delivery(*row[:-1]), (row.delivered_at, row.number)) for row in rows]


def count(tx: Transaction, user_id: int | None, selection: Selection) -> int:
    source = deliveries.outerjoin(messages, _ITS_LABEL) if selection.feedback else deliveries
    query = select(func.count()).select_from(source).where(*_conditions(user_id, selection))
    return tx.execute(query).scalar_one()


def counts(tx: Transaction, user_id: int | None, since: datetime) -> Iterator[Count]:
    """By user and day of delivery. Apart, since few deliveries have a label to look up."""
    chosen, joined = _conditions(user_id, Selection(since=since)), deliveries.join(users)

    def grouped(source: Any, *by: ColumnElement[Any]) -> Any:
        groups = users.c.name, _DAY, *by
        query = select(*groups, func.count()).select_from(source).where(*chosen)
        return tx.execute(query.group_by(*groups))

    for user, day, verdict, flagged, number in grouped(joined, c.verdict, c.flagged):
        yield Count(user, day, verdict, number)
        if flagged:
            yield Count(user, day, "flagged", number)
    labelled = joined.join(messages, _ITS_LABEL)
    for user, day, feedback, number in grouped(labelled, _FEEDBACK):
        if feedback:
            yield Count(user, day, feedback, number)


def feedback_on(tx: Transaction, user_id: int, ids: Collection[str]) -> dict[str, Feedback | None]:
    """On the first delivery of each of these messages, if it has a label from its owner."""
    query = select(c.id, _FEEDBACK).join(messages, _ITS_LABEL).order_by(c.number.desc())
    rows = tx.execute(query.where(c.user_id == user_id, c.id.in_(ids)))
    return {row.id: row.feedback for row in rows}


def of_user(tx: Transaction, user_id: int) -> Iterator[Record]:
    query = select(*_RECORD).where(c.user_id == user_id).order_by(c.delivered_at, c.number)
    return (Record(*row) for row in tx.execute(query.execution_options(yield_per=BATCH)))


def erase_headers(tx: Transaction, user_id: int, ids: Collection[str]) -> None:
    query = update(deliveries).where(c.user_id == user_id, c.id.in_(ids))
    tx.execute(query.values(sender="", sender_name="", subject="", message_id=""))


def expired(tx: Transaction, user_id: int, before: datetime, most: int) -> list[int]:
    """The numbers of some that are too old, or else beyond the user's newest `most`."""
    theirs = select(c.number).where(c.user_id == user_id).limit(BATCH)
    return list(tx.scalars(theirs.where(c.delivered_at < before))) or list(
        tx.scalars(theirs.order_by(c.delivered_at.desc(), c.number.desc()).offset(most))
    )


def remove(tx: Transaction, numbers: Collection[int]) -> None:
    tx.execute(delete(deliveries).where(c.number.in_(numbers)))


def _conditions(user_id: int | None, selection: Selection) -> list[ColumnElement[bool]]:
    conditions = [] if user_id is None else [c.user_id == user_id]
    if text := selection.search.strip():
        found = has_words(text, c.sender_name, c.sender, c.subject, c.message_id)
        conditions.append(or_(c.id == text, found))
    if selection.verdict:
        conditions.append(c.verdict == selection.verdict)
    if selection.feedback:
        conditions.append(_FEEDBACK.in_([selection.feedback]))
    if selection.since:
        conditions.append(c.delivered_at >= selection.since)
    return conditions
