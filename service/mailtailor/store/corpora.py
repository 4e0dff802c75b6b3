"""Labelled public mail."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, func, insert, select, update

from mailtailor.features.document import Bag
from mailtailor.features.packing import unpack
from mailtailor.mail.label import Label
from mailtailor.store import documents
from mailtailor.store.database import Transaction, now
from mailtailor.store.tables import corpora, corpus_messages

ROWS_AT_ONCE = 50  # an svmlight row may have megabytes

_OWNER = corpus_messages.c.corpus_id


@dataclass(frozen=True)
class Corpus:
    id: int
    name: str
    space: str
    revision: int
    created_at: datetime


@dataclass(frozen=True)
class CorpusMessage:
    id: str
    label: Label
    sender: str
    subject: str
    date: datetime | None


def listed(tx: Transaction, space: str | None = None) -> list[Corpus]:
    query = select(corpora).order_by(corpora.c.name)
    if space is not None:
        query = query.where(corpora.c.space == space)
    return [Corpus(*row) for row in tx.execute(query)]


def named(tx: Transaction, name: str) -> Corpus | None:
    row = tx.execute(select(corpora).where(corpora.c.name == name)).first()
    return Corpus(*row) if row else None


def add(tx: Transaction, name: str, space: str) -> Corpus:
    query = insert(corpora).values(name=name, space=space, revision=0, created_at=now())
    return Corpus(**tx.execute(query.returning(corpora)).mappings().one())


def remove(tx: Transaction, corpus_id: int) -> None:
    tx.execute(delete(corpora).where(corpora.c.id == corpus_id))


def note_change(tx: Transaction, corpus_id: int) -> None:
    query = update(corpora).where(corpora.c.id == corpus_id)
    tx.execute(query.values(revision=corpora.c.revision + 1))


def known(tx: Transaction, corpus_id: int, ids: Sequence[str]) -> dict[str, documents.Row]:
    return documents.known(tx, _OWNER, corpus_id, ids)


def save(
    tx: Transaction,
    corpus_id: int,
    new: Sequence[documents.Row],
    changes: Mapping[str, documents.Row],
) -> None:
    documents.add(tx, _OWNER, corpus_id, new)
    documents.change(tx, _OWNER, corpus_id, changes)
    note_change(tx, corpus_id)


def common_version(tx: Transaction, corpus_ids: Sequence[int]) -> int:
    return documents.common_version(tx, _OWNER, corpus_ids)


def label_counts(tx: Transaction, corpus_id: int) -> Counter[Label]:
    label = corpus_messages.c.label
    query = select(label, func.count()).where(_OWNER.in_([corpus_id])).group_by(label)
    return Counter(dict(tx.execute(query).all()))


def holds(tx: Transaction, corpus_ids: Sequence[int], label: Label) -> bool:
    query = select(_OWNER).where(_OWNER.in_(corpus_ids), corpus_messages.c.label == label)
    return tx.execute(query.limit(1)).first() is not None


def labelled_bags(
    tx: Transaction, corpus_ids: Sequence[int], cut: Callable[[Bag], Bag]
) -> list[tuple[Bag, Label]]:
    """Each message once, and `cut` as it is read. Where corpora disagree, it is ham."""
    c = corpus_messages.c
    chosen: dict[str, tuple[Bag, Label]] = {}
    query = select(c.id, c.words, c.label).where(_OWNER.in_(corpus_ids))
    for id, words, label in tx.execute(query.execution_options(yield_per=ROWS_AT_ONCE)):
        if id not in chosen or label == "ham":
            chosen[id] = cut(unpack(words)), label
    return [chosen[id] for id in sorted(chosen)]


def messages(
    tx: Transaction, corpus_id: int, after: str = "", limit: int = 1, only: str | None = None
) -> list[CorpusMessage]:
    c = corpus_messages.c
    query = select(c.id, c.label, c.sender, c.subject, c.date).where(
        c.corpus_id == corpus_id, c.id > after if only is None else c.id == only
    )
    return [CorpusMessage(*row) for row in tx.execute(query.order_by(c.id).limit(limit))]


def remove_some_messages(tx: Transaction, corpus_id: int, most: int) -> int:
    c = corpus_messages.c
    some = select(c.id).where(c.corpus_id == corpus_id).limit(most)
    query = delete(corpus_messages).where(c.corpus_id == corpus_id, c.id.in_(some))
    return tx.execute(query).rowcount


def remove_message(tx: Transaction, corpus_id: int, message_id: str) -> bool:
    c = corpus_messages.c
    query = delete(corpus_messages).where(c.corpus_id == corpus_id, c.id == message_id)
    return tx.execute(query).rowcount == 1
