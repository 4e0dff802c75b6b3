"""Looking at corpora, choosing them for a training, and deleting from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from mailtailor import paging
from mailtailor.errors import Invalid, NotFound
from mailtailor.logs import audit
from mailtailor.paging import Page
from mailtailor.scoring.corrections import unknown_message
from mailtailor.service import Service
from mailtailor.store import corpora, locks, spaces
from mailtailor.store.corpora import Corpus, CorpusMessage
from mailtailor.store.database import Transaction
from mailtailor.store.messages import BATCH


@dataclass(frozen=True)
class CorpusSummary:
    name: str
    space: str
    spam: int
    ham: int
    created_at: datetime


def list_corpora(service: Service) -> list[CorpusSummary]:
    with service.db.reading() as tx:
        return [_summary(tx, corpus) for corpus in corpora.listed(tx)]


def read_corpus(service: Service, name: str) -> CorpusSummary:
    with service.db.reading() as tx:
        return _summary(tx, corpus_named(tx, name))


def delete_corpus(service: Service, name: str) -> None:
    """A batch at a time, so that other writers get their turn."""
    is_gone = False
    while not is_gone:
        with service.db.writing() as tx:
            locks.take(tx, "corpora")
            corpus = corpus_named(tx, name)
            corpora.note_change(tx, corpus.id)
            if is_gone := corpora.remove_some_messages(tx, corpus.id, BATCH) < BATCH:
                corpora.remove(tx, corpus.id)
            spaces.note_change(tx, corpus.space)
    audit("corpus.deleted", corpus=name)


def list_messages(
    service: Service, name: str, limit: int, cursor: str | None
) -> Page[CorpusMessage]:
    after = paging.position(cursor, paging.TEXT, "")
    with service.db.reading() as tx:
        found = corpora.messages(tx, corpus_named(tx, name).id, after, limit + 1)
    return paging.cut(found, limit, lambda message: message.id)


def read_message(service: Service, name: str, message_id: str) -> CorpusMessage:
    with service.db.reading() as tx:
        for message in corpora.messages(tx, corpus_named(tx, name).id, only=message_id):
            return message
    raise unknown_message(name, message_id)


def delete_message(service: Service, name: str, message_id: str) -> None:
    with service.db.writing() as tx:
        locks.take(tx, "corpora")
        corpus = corpus_named(tx, name)
        if not corpora.remove_message(tx, corpus.id, message_id):
            raise unknown_message(name, message_id)
        corpora.note_change(tx, corpus.id)
        spaces.note_change(tx, corpus.space)
    audit("corpus.message_deleted", corpus=name, message=message_id)


def corpus_named(tx: Transaction, name: str) -> Corpus:
    if corpus := corpora.named(tx, name):
        return corpus
    raise NotFound(f"There is no corpus {name!r}.")


def corpora_for_training(tx: Transaction, space: str, wanted: Sequence[str] | None) -> list[Corpus]:
    """The wanted corpora of the space, or all of them. Together they must hold both classes."""
    chosen = [c for c in corpora.listed(tx, space) if wanted is None or c.name in wanted]
    if not chosen:
        among = f" among {', '.join(wanted)}" if wanted else ""
        raise Invalid(f"There is no corpus of the space {space!r}{among}. Add labelled mail first.")
    for label in ("spam", "ham"):
        if not corpora.holds(tx, [corpus.id for corpus in chosen], label):
            listed = ", ".join(corpus.name for corpus in chosen)
            raise Invalid(f"There is no {label} in the corpora ({listed}). Training needs both.")
    return chosen


def _summary(tx: Transaction, corpus: Corpus) -> CorpusSummary:
    counts = corpora.label_counts(tx, corpus.id)
    return CorpusSummary(
        corpus.name, corpus.space, counts["spam"], counts["ham"], corpus.created_at
    )
