"""What makes a database ready to serve. Any number of processes may do it at once."""

from itertools import islice

from mailtailor.filtering import access, filing
from mailtailor.filtering.learning.baselines import base_model
from mailtailor.filtering.service import Service
from mailtailor.filtering.training import material, running
from mailtailor.logs import event
from mailtailor.mail.starter import read_starter
from mailtailor.store import corpora, locks, messages, spaces

STARTER = "starter"


def prepare(service: Service) -> None:
    service.db.migrate()
    access.make_first_key(service)
    if service.settings.starter:
        _add_starter(service)


def _add_starter(service: Service) -> None:
    """Once only, so that it stays away when deleted. The first request finds a base model."""
    with service.db.writing() as tx:
        locks.take(tx, "corpora")
        if not locks.first_time(tx, "starter") or corpora.named(tx, STARTER):
            return
        corpus, documents = corpora.add(tx, STARTER, spaces.MAIL), read_starter()
        while batch := list(islice(documents, messages.BATCH)):
            filing.into_corpus(tx, corpus, batch)
        shared = material.load_shared(tx, tuple(corpora.listed(tx, spaces.MAIL)), members=())
        base_id = running.stored_base(tx, shared)
        spaces.set_base(tx, spaces.MAIL, base_id, spaces.changed(tx)[spaces.MAIL])
    base_model.cache_clear()  # it holds the whole corpus, and a server trains nothing else
    event("starter.added")
