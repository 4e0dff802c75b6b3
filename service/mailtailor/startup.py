"""What makes a database ready to serve. Any number of processes may do it at once."""

import multiprocessing
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from mailtailor.accounts import access
from mailtailor.errors import Problem
from mailtailor.features.document import Document
from mailtailor.features.starter import CLASSIC, MODERN, read_starter
from mailtailor.ingest import storing
from mailtailor.logs import event, start_logging
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.store import corpora, locks, messages, spaces
from mailtailor.store.database import Transaction
from mailtailor.training import dataset, run


def prepare(service: Service) -> None:
    service.db.migrate()
    access.make_first_key(service)
    if service.settings.starter:
        _add_starter(service)


def prepare_apart(service: Service) -> None:
    """With the starter's training in another process, or a server would keep its memory."""
    service.db.migrate()
    with service.db.reading() as tx:
        is_first = service.settings.starter and not locks.is_done(tx, "starter-modern")
    if is_first:
        other = multiprocessing.get_context("spawn").Process(target=_try, args=[service.settings])
        other.start()
        other.join()
    prepare(service)


def _try(settings: Settings) -> None:
    start_logging(settings.log_level)
    with suppress(Problem):  # the server meets it next, and reports it
        _add_starter(Service(settings))


def _add_starter(service: Service) -> None:
    """Once only, so that it stays away when deleted. The first request finds a base model."""
    with service.db.writing() as tx:
        locks.take(tx, "corpora")
        if not locks.first_time(tx, "starter-modern"):
            return
        classic = corpora.named(tx, CLASSIC)
        if locks.first_time(tx, "starter") and not classic:
            _add(tx, CLASSIC)
        elif classic and classic.space == spaces.MAIL:
            _refresh(tx, classic)
        else:
            return  # whoever deleted the older starter has declined the newer one too
        if not corpora.named(tx, MODERN):
            _add(tx, MODERN)
        shared = dataset.load_shared(tx, tuple(corpora.listed(tx, spaces.MAIL)), members=())
        base_id = run.stored_base(tx, shared)
        spaces.set_base(tx, spaces.MAIL, base_id, spaces.changed(tx).get(spaces.MAIL))
    event("starter.added")


def _add(tx: Transaction, name: str) -> None:
    corpus = corpora.add(tx, name, spaces.MAIL)
    for batch in _batches(name):
        storing.into_corpus(tx, corpus, batch)


def _refresh(tx: Transaction, corpus: corpora.Corpus) -> None:
    """Give its rows today's features. What was deleted stays away, and each label stays."""
    for batch in _batches(corpus.name):
        known = corpora.known(tx, corpus.id, [document.id for document in batch])
        kept = [replace(d, label=known[d.id]["label"]) for d in batch if d.id in known]
        storing.into_corpus(tx, corpus, kept)


def _batches(name: str) -> Iterator[list[Document]]:
    documents = read_starter(name)
    while batch := list(islice(documents, messages.BATCH)):
        yield batch
