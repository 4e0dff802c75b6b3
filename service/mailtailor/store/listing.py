"""Users' messages as people see them: searched, sorted and paged."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, func, literal, select, tuple_

from mailtailor.mail.label import Label, Reason, Source
from mailtailor.store.database import Transaction
from mailtailor.store.messages import IS_SENT
from mailtailor.store.search import has_words
from mailtailor.store.tables import MESSAGE_TIME, messages

Sort = Literal["id", "score", "-score", "date", "-date", "doubt"]
Position = tuple[Any, str]  # a message's sort key and id

c = messages.c


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    sender: str
    sender_name: str
    subject: str
    date: datetime | None
    folder: str | None
    label: Label | None
    label_source: Source | None
    reason: Reason
    margin: float | None


@dataclass(frozen=True)
class Selection:
    ids: Sequence[str] | None = None
    search: str = ""
    label: Label | Literal["none"] | None = None
    above: float | None = None
    below: float | None = None
    between: tuple[float, float] | None = None
    undecided: bool = False  # only received mail whose verdict is the model's


def page(
    tx: Transaction,
    user_id: int,
    selection: Selection,
    limit: int,
    sort: Sort = "id",
    after: Position | None = None,
    doubtful_margin: float = 0,
) -> list[tuple[Listed, Position]]:
    key = _sort_key(sort, doubtful_margin)
    order = [c.id] if sort == "id" else [key, c.id]
    falling = sort.startswith("-")
    query = select(*(c[field.name] for field in fields(Listed)), key.label("key"))
    query = query.where(c.user_id == user_id, *_conditions(selection))
    if after:
        last = tuple_(*[literal(after[0], key.type), literal(after[1])][-len(order) :])
        query = query.where(tuple_(*order) < last if falling else tuple_(*order) > last)
        # Implied by that, but only this lets SQLite jump into the index of times.
        query = query.where(key <= after[0] if falling else key >= after[0])
    query = query.order_by(*(column.desc() if falling else column for column in order))
    return [(Listed(*row[:-1]), (row.key, row.id)) for row in tx.execute(query.limit(limit))]


def count(tx: Transaction, user_id: int, selection: Selection) -> int:
    query = select(func.count()).where(c.user_id == user_id, *_conditions(selection))
    return tx.execute(query).scalar_one()


def margins(tx: Transaction, user_id: int) -> list[float]:
    """Of the mail that the user received."""
    query = select(c.margin).where(c.user_id == user_id, c.margin.is_not(None), ~IS_SENT)
    return list(tx.scalars(query))


def _sort_key(sort: Sort, doubtful_margin: float) -> ColumnElement[Any]:
    match sort:
        case "id":
            return c.id
        case "score" | "-score":
            return c.margin
        case "date" | "-date":
            return MESSAGE_TIME
        case "doubt":
            return func.abs(c.margin - doubtful_margin, type_=c.margin.type)


def _conditions(selection: Selection) -> list[ColumnElement[bool]]:
    conditions: list[ColumnElement[bool]] = []
    if selection.ids is not None:
        conditions.append(c.id.in_(selection.ids))
    if selection.search:
        conditions.append(has_words(selection.search, c.sender_name, c.sender, c.subject))
    if selection.undecided:
        conditions += [c.override.is_(None), c.label.is_(None), ~IS_SENT]
    if selection.label:
        conditions.append(c.label == (None if selection.label == "none" else selection.label))
    if selection.above is not None:
        conditions.append(c.margin > selection.above)
    if selection.below is not None:
        conditions.append(c.margin < selection.below)
    if selection.between:
        conditions.append(c.margin.between(*selection.between))
    return conditions
