"""What users' messages and corpora's messages have in common."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Column, bindparam, func, insert, select, update

from mailtailor.features.document import FEATURE_VERSION, Document
from mailtailor.features.packing import pack
from mailtailor.store.database import Transaction

Row = dict[str, Any]

NEARLY_ALL = 0.95


def row_of(document: Document) -> Row:
    return {
        "id": document.id,
        "label": document.label,
        "sender": document.sender,
        "subject": document.subject,
        "date": document.date,
        "feature_version": document.feature_version,
        "words": pack(document.bag),
    }


def known(tx: Transaction, owner: Column[int], owner_id: int, ids: Sequence[str]) -> dict[str, Row]:
    query = select(owner.table).where(owner == owner_id, owner.table.c.id.in_(ids))
    return {row["id"]: dict(row) for row in tx.execute(query).mappings()}


def add(tx: Transaction, owner: Column[int], owner_id: int, rows: Sequence[Row]) -> None:
    if rows:
        tx.execute(insert(owner.table), [{owner.name: owner_id, **row} for row in rows])


def change(tx: Transaction, owner: Column[int], owner_id: int, changes: Mapping[str, Row]) -> None:
    """Set columns by message id. All changes name the same columns."""
    if changes:
        query = update(owner.table).where(owner == owner_id, owner.table.c.id == bindparam("which"))
        tx.execute(query, [{"which": id, **row} for id, row in changes.items()])


def common_version(tx: Transaction, owner: Column[int], owner_ids: Sequence[int]) -> int:
    """The highest feature version that nearly all these rows have, or a later one."""
    version = owner.table.c.feature_version
    query = select(version, func.count()).where(owner.in_(owner_ids)).group_by(version)
    counts = sorted(tx.execute(query).all())
    older, total = 0, sum(count for _, count in counts)
    for number, count in counts:
        if (older := older + count) > (1 - NEARLY_ALL) * total:
            return int(number)
    return FEATURE_VERSION
