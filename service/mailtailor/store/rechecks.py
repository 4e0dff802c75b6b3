"""Notes of the stored verdicts that a write may have outdated, and has left for later."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from mailtailor.store.database import Transaction
from mailtailor.store.tables import BAND_NAMES, rechecks

c = rechecks.c
_NO_BANDS = (None,) * len(BAND_NAMES)

Fingerprint = tuple[int, ...]


class Recheck(NamedTuple):
    number: int
    id: str
    fingerprint: Fingerprint | None  # if the message's near copies are meant too


def add(tx: Transaction, user_id: int, by_id: Mapping[str, Fingerprint | None]) -> None:
    rows = [
        dict(zip(BAND_NAMES, bands or _NO_BANDS, strict=True), user_id=user_id, id=id)
        for id, bands in by_id.items()
    ]
    if rows:
        tx.execute(insert(rechecks), rows)


def any_of(tx: Transaction, user_id: int) -> bool:
    return tx.scalar(select(c.number).where(c.user_id == user_id).limit(1)) is not None


def of_user(tx: Transaction, user_id: int) -> list[Recheck]:
    query = select(c.number, c.id, *(c[band] for band in BAND_NAMES)).where(c.user_id == user_id)
    return [
        Recheck(number, id, None if None in bands else tuple(bands))
        for number, id, *bands in tx.execute(query)
    ]


def remove(tx: Transaction, numbers: Collection[int]) -> None:
    tx.execute(delete(rechecks).where(c.number.in_(numbers)))
