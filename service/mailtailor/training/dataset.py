"""Loading what a training learns from."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from mailtailor import __version__
from mailtailor.errors import Invalid
from mailtailor.features.document import FEATURE_VERSION, HASH_BITS, INTRODUCED_IN, Bag
from mailtailor.ingest.corpora import corpora_for_training
from mailtailor.mail.label import Label
from mailtailor.scoring import model_format
from mailtailor.service import Service
from mailtailor.store import corpora, messages, users
from mailtailor.store.corpora import Corpus
from mailtailor.store.database import Transaction
from mailtailor.store.spaces import MAIL
from mailtailor.store.tasks import Task
from mailtailor.training.methods import inputs
from mailtailor.training.methods.inputs import Background, Mailbox, Public

POOL_FRESH_SECONDS = 600
POOL_FEWEST_MESSAGES = 20  # a smaller mailbox is never adapted to, and must not crowd out others
# These bound a training's memory, whatever the mail holds.
MESSAGE_FEATURES = 2000
POOLED_FEATURES = 300  # on average
MAILBOX_FEATURES = 12_000_000
ROWS_AT_ONCE = 200
CODES: dict[Label | None, int] = {"spam": inputs.SPAM, "ham": inputs.HAM, None: inputs.UNLABELLED}
# Namespaces are numbered in order of age, so each version's features end somewhere.
_END_OF = {
    version: max(n for n, since in INTRODUCED_IN.items() if since <= version) + 1 << HASH_BITS
    for version in range(1, FEATURE_VERSION + 1)
}


@dataclass(frozen=True)
class Shared:
    corpora: tuple[Corpus, ...]
    background: Background
    feature_version: int  # of the corpora

    @property
    def public(self) -> Public:
        return self.background.public

    @property
    def signature(self) -> str:
        """Equal for trainings whose base models are equal."""
        state = (
            __version__,
            model_format.FORMAT,
            [(corpus.id, corpus.revision) for corpus in self.corpora],
        )
        return hashlib.sha256(repr(state).encode()).hexdigest()


def shared_for(service: Service, task: Task) -> Shared:
    """Loaded once for a job's many tasks, and once for the many small automatic jobs of a while."""
    with service.db.reading() as tx:
        public = corpora_for_training(tx, task.space, task.recipe.corpora)
        pool_size = inputs.POOL_USERS if service.settings.pooling else 0
        members = [
            u.id for u in users.pool_members(tx, task.space, pool_size, POOL_FEWEST_MESSAGES)
        ]
    occasion = time.time() // POOL_FRESH_SECONDS if task.automatic else task.job_id
    return _cached(service, tuple(public), tuple(members), occasion)


@lru_cache(maxsize=2)
def _cached(
    service: Service, public: tuple[Corpus, ...], members: tuple[int, ...], occasion: object
) -> Shared:
    with service.db.reading() as tx:
        return load_shared(tx, public, members)


def load_shared(tx: Transaction, public: tuple[Corpus, ...], members: tuple[int, ...]) -> Shared:
    ids = [corpus.id for corpus in public]
    version = corpora.common_version(tx, ids)
    labelled = corpora.labelled_bags(tx, ids, lambda bag: _for_training(bag, version))
    labels = np.array([CODES[label] for _, label in labelled], np.int8)
    if len(set(labels)) < 2 or not any(len(bag.features) for bag, _ in labelled):
        raise Invalid("The corpora need spam and ham that differ and that have words.")
    bags = [bag for bag, _ in labelled]
    pool = {member: _pooled(tx, member, len(members), version) for member in members}
    is_mail = public[0].space == MAIL
    return Shared(public, Background(Public(bags, labels, is_mail), pool), version)


def mailbox_of(tx: Transaction, user_id: int, feature_version: int) -> Mailbox:
    """Past MAILBOX_FEATURES, only labelled mail is added, and as much again at most."""
    mail, size = [], 0
    for message in _mail_of(tx, user_id, feature_version):
        if size < MAILBOX_FEATURES * (2 if message.label else 1):
            mail.append(message)
            size += len(message.bag.features)
    return Mailbox(
        user_id,
        [m.bag for m in mail],
        np.array([CODES[m.label] for m in mail], np.int8),
        sent=np.array([m.sent for m in mail], bool),
        by_filter=np.array([m.label_source == "filter" for m in mail], bool),
    )


def _pooled(tx: Transaction, user_id: int, members: int, feature_version: int) -> list[Bag]:
    most = inputs.POOL_MESSAGES // members
    bags, room = [], most * POOLED_FEATURES
    for message in islice(_mail_of(tx, user_id, feature_version), most):
        bags.append(message.bag)
        if (room := room - len(message.bag.features)) <= 0:
            break
    return bags


def _mail_of(tx: Transaction, user_id: int, feature_version: int) -> Iterator[messages.Words]:
    """By id, so that any first part is a fair sample."""
    version = min(feature_version, messages.common_version(tx, user_id))
    for ids in messages.id_batches(tx, user_id, ROWS_AT_ONCE):
        batch = sorted(messages.words(tx, user_id, ids), key=lambda message: message.id)
        yield from (m._replace(bag=_for_training(m.bag, version)) for m in batch)


def _for_training(bag: Bag, feature_version: int) -> Bag:
    """Without features that older rows cannot have, which would teach a message's age.

    A very long message keeps its last features: those of its header, and an even share of words.
    """
    end = bag.features.searchsorted(_END_OF[min(feature_version, FEATURE_VERSION)])
    if end == len(bag.features) <= MESSAGE_FEATURES:
        return bag
    kept = slice(max(0, end - MESSAGE_FEATURES), end)
    return Bag(bag.features[kept].copy(), bag.counts[kept].copy())
