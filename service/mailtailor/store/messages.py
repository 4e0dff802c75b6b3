"""Users' messages as training and scoring need them: words, labels and fingerprints."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Row, Select, bindparam, delete, func, select, union, update

from mailtailor.features.document import Bag, Document
from mailtailor.features.minhash import fingerprint
from mailtailor.features.packing import unpack
from mailtailor.mail.label import Label, Reason, Seen, Source
from mailtailor.store import documents
from mailtailor.store.database import Transaction
from mailtailor.store.tables import BAND_NAMES, messages, users

T = TypeVar("T")

BATCH = 1000
BATCH_BYTES = 8 * 2**20  # of packed words; one svmlight row may have megabytes

c = messages.c
IS_SENT = (c.seen.bitwise_and(Seen.IN_SENT.value) != 0) & c.label.is_distinct_from("spam")
_HAS_OWN_VERDICT = c.label.is_not(None) & c.label_source.is_distinct_from("filter")
_SIZE = func.length(c.words)
_ORIGIN = c.sender, c.forged, c.cites
_WORDS = select(c.id, c.words, c.label, c.override, c.label_source, c.seen, *_ORIGIN)


class Words(NamedTuple):
    id: str
    bag: Bag
    label: Label | None
    override: Label | None
    label_source: Source | None
    seen: int
    sender: str
    forged: bool
    cites: bytes

    @property
    def sent(self) -> bool:
        return bool(self.seen & Seen.IN_SENT.value) and self.label != "spam"


class Score(NamedTuple):
    reason: Reason
    override: Label | None
    margin: float | None  # none while there is no model


class Decided(NamedTuple):
    id: str
    reason: Reason
    override: Label | None
    sender: str
    forged: bool
    cites: bytes


def batches_of(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many as one query or one write should take."""
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def row_of(document: Document) -> documents.Row:
    bands = dict(zip(BAND_NAMES, fingerprint(document.bag), strict=True))
    return documents.row_of(document) | bands | {"sender_name": document.sender_name}


def words_of(row: documents.Row, bag: Bag) -> Words:
    """Of a row that is about to be stored, and has no verdict yet."""
    return Words(row["id"], bag, row["label"], None, *(row[name] for name in Words._fields[4:]))


def known(tx: Transaction, user_id: int, ids: Sequence[str]) -> dict[str, documents.Row]:
    return documents.known(tx, c.user_id, user_id, ids)


def size_of(rows: Iterable[documents.Row]) -> int:
    """What they count towards their user's `feature_bytes`, which each write here keeps true."""
    return sum(len(row["words"]) for row in rows)


def add(tx: Transaction, user_id: int, rows: Sequence[documents.Row]) -> None:
    documents.add(tx, c.user_id, user_id, rows)
    _count_bytes(tx, user_id, size_of(rows))


def change(tx: Transaction, user_id: int, changes: Mapping[str, documents.Row]) -> None:
    if refreshed := {id: row for id, row in changes.items() if "words" in row}:
        sizes = select(_SIZE).where(c.user_id == user_id, c.id.in_(refreshed))
        _count_bytes(tx, user_id, size_of(refreshed.values()) - sum(tx.scalars(sizes)))
    documents.change(tx, c.user_id, user_id, changes)


def remove(tx: Transaction, user_id: int, ids: Sequence[str]) -> int:
    query = delete(messages).where(c.user_id == user_id, c.id.in_(ids))
    sizes = tx.scalars(query.returning(_SIZE)).all()
    _count_bytes(tx, user_id, -sum(sizes))
    return len(sizes)


def _count_bytes(tx: Transaction, user_id: int, more: int) -> None:
    if more:
        total = users.c.feature_bytes + more
        tx.execute(update(users).where(users.c.id == user_id).values(feature_bytes=total))


def words(tx: Transaction, user_id: int, ids: Sequence[str]) -> list[Words]:
    return [_words(row) for row in tx.execute(_WORDS.where(c.user_id == user_id, c.id.in_(ids)))]


def sample(tx: Transaction, user_id: int, size: int) -> list[Words]:
    """The first by id, which is a fair sample, since ids are digests."""
    query = _WORDS.where(c.user_id == user_id).order_by(c.id).limit(size)
    return [_words(row) for row in tx.execute(query)]


def common_version(tx: Transaction, user_id: int) -> int:
    return documents.common_version(tx, c.user_id, [user_id])


def id_batches(tx: Transaction, user_id: int, most: int = BATCH) -> Iterator[list[str]]:
    """All ids in order, a few at a time, so that their words take little memory."""
    query, after = select(c.id, _SIZE).where(c.user_id == user_id).order_by(c.id).limit(most), ""
    while rows := tx.execute(query.where(c.id > after)).all():
        starts = accumulate((size for _, size in rows), initial=0)
        ids = [id for (id, _), start in zip(rows, starts, strict=False) if start < BATCH_BYTES]
        yield ids
        after = ids[-1]


def scores(tx: Transaction, user_id: int, ids: Sequence[str]) -> dict[str, Score]:
    query = select(c.id, c.reason, c.override, c.margin).where(c.user_id == user_id, c.id.in_(ids))
    return {id: Score(*score) for id, *score in tx.execute(query).all()}


def not_decided_by_label(tx: Transaction, user_id: int) -> Iterator[Decided]:
    query = select(c.id, c.reason, c.override, *_ORIGIN).where(c.user_id == user_id)
    return map(Decided._make, tx.execute(query.where(c.reason != "label")))


def whole_rows(tx: Transaction, user_id: int) -> Iterator[documents.Row]:
    query = select(messages).where(c.user_id == user_id).order_by(c.id)
    yield from map(dict, tx.execute(query.execution_options(yield_per=BATCH)).mappings())


def _by_band(query: Select[*tuple[Any, ...]]) -> list[Select[*tuple[Any, ...]]]:
    """For a union, because planners don't use the bands' indexes for an OR."""
    return [query.where(c[band].in_(bindparam(band, expanding=True))) for band in BAND_NAMES]


_THEIRS = c.user_id == bindparam("user")
_UNLABELLED_IDS = union(*_by_band(select(c.id).where(_THEIRS, ~_HAS_OWN_VERDICT)))
_THEIR_LABELS = select(c.id, c.label).where(_THEIRS, _HAS_OWN_VERDICT)
_LABELS = union(
    _THEIR_LABELS.where(c.id.in_(bindparam("id", expanding=True))),
    *_by_band(_THEIR_LABELS.where(~IS_SENT)),
)


def labelled_sharing_a_band(
    tx: Transaction, user_id: int, ids: Collection[str], fingerprints: Sequence[tuple[int, ...]]
) -> dict[str, Label]:
    """The labels of these messages, and of all that may be near copies of them.

    A filter's label counts as none here, and sent mail is nobody's labelled near copy.
    """
    values = {"user": user_id, "id": list(ids), **_bands(fingerprints)}
    return dict(tx.execute(_LABELS, values).all())


def unlabelled_sharing_a_band(
    tx: Transaction, user_id: int, fingerprints: Sequence[tuple[int, ...]]
) -> list[str]:
    return list(tx.scalars(_UNLABELLED_IDS, {"user": user_id, **_bands(fingerprints)}))


def _bands(fingerprints: Sequence[tuple[int, ...]]) -> dict[str, list[int]]:
    return {name: list({f[band] for f in fingerprints}) for band, name in enumerate(BAND_NAMES)}


def oldest_unlabelled(
    tx: Transaction, user_id: int, limit: int, added_before: datetime | None = None
) -> list[str]:
    query = select(c.id).where(c.user_id == user_id, c.label.is_(None))
    if added_before:
        query = query.where(c.added_at < added_before)
    return list(tx.scalars(query.order_by(c.added_at, c.date.nulls_first(), c.id).limit(limit)))


def delivered_beyond(tx: Transaction, user_id: int, most: int) -> list[str]:
    """Some of the unlabelled mail that came as deliveries, other than the newest `most`."""
    was_delivered = c.seen.bitwise_and(Seen.DELIVERED.value) != 0
    query = select(c.id).where(c.user_id == user_id, c.label.is_(None), was_delivered)
    return list(tx.scalars(query.order_by(c.added_at.desc(), c.id).offset(most).limit(BATCH)))


def _words(row: Row[*tuple[Any, ...]]) -> Words:
    id, packed, *rest = row
    return Words(id, unpack(packed), *rest)
