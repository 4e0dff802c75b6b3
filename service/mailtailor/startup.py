"""What makes a database ready to serve. Any number of processes may do it at once."""

import multiprocessing
from contextlib import suppress
from itertools import islice

from mailtailor.accounts import access
from mailtailor.errors import Problem
from mailtailor.features.starter import read_starter
from mailtailor.ingest import storing
from mailtailor.logs import event, start_logging
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.store import corpora, locks, messages, spaces
from mailtailor.training import dataset, run

STARTER = "starter"


def prepare(service: Service) -> None:
    service.db.migrate()
    access.make_first_key(service)
    if service.settings.starter:
        _add_starter(service)


def prepare_apart(service: Service) -> None:
    """With the starter's training in another process, or a server would keep its memory."""
    service.db.migrate()
    with service.db.reading() as tx:
        is_first = service.settings.starter and not locks.is_done(tx, "starter")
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
        if not locks.first_time(tx, "starter") or corpora.named(tx, STARTER):
            return
        corpus, documents = corpora.add(tx, STARTER, spaces.MAIL), read_starter()
        while batch := list(islice(documents, messages.BATCH)):
            storing.into_corpus(tx, corpus, batch)
        shared = dataset.load_shared(tx, tuple(corpora.listed(tx, spaces.MAIL)), members=())
        base_id = run.stored_base(tx, shared)
        spaces.set_base(tx, spaces.MAIL, base_id, spaces.changed(tx)[spaces.MAIL])
    event("starter.added")
