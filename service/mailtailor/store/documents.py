"""What users' messages and corpora's messages have in common."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Column, bindparam, insert, select, update

from mailtailor.features.document import Document
from mailtailor.features.packing import pack
from mailtailor.store.database import Transaction

Row = dict[str, Any]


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
