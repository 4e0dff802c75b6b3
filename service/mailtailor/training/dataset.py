"""Loading what a training learns from."""

import hashlib
import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mailtailor import __version__
from mailtailor.errors import Invalid
from mailtailor.ingest.corpora import corpora_for_training
from mailtailor.mail.label import Label
from mailtailor.service import Service
from mailtailor.store import corpora, messages, users
from mailtailor.store.corpora import Corpus
from mailtailor.store.database import Transaction
from mailtailor.store.tasks import Task
from mailtailor.training.methods import inputs
from mailtailor.training.methods.inputs import Background, Mailbox

POOL_FRESH_SECONDS = 600
CODES: dict[Label | None, int] = {"spam": inputs.SPAM, "ham": inputs.HAM, None: inputs.UNLABELLED}


@dataclass(frozen=True)
class Shared:
    corpora: tuple[Corpus, ...]
    background: Background

    @property
    def signature(self) -> str:
        """Equal for trainings whose base models are equal."""
        state = __version__, [(corpus.id, corpus.revision) for corpus in self.corpora]
        return hashlib.sha256(repr(state).encode()).hexdigest()


def shared_for(service: Service, task: Task) -> Shared:
    """Loaded once for a job's many tasks, and once for the many small automatic jobs of a while."""
    with service.db.reading() as tx:
        public = corpora_for_training(tx, task.space, task.recipe.corpora)
        pool_size = inputs.POOL_USERS if service.settings.pooling else 0
        members = [user.id for user in users.pool_members(tx, task.space, pool_size)]
    occasion = time.time() // POOL_FRESH_SECONDS if task.automatic else task.job_id
    return _cached(service, tuple(public), tuple(members), occasion)


@lru_cache(maxsize=2)
def _cached(
    service: Service, public: tuple[Corpus, ...], members: tuple[int, ...], occasion: object
) -> Shared:
    with service.db.reading() as tx:
        return load_shared(tx, public, members)


def load_shared(tx: Transaction, public: tuple[Corpus, ...], members: tuple[int, ...]) -> Shared:
    labelled = corpora.labelled_bags(tx, [corpus.id for corpus in public])
    labels = np.array([CODES[label] for _, label in labelled], np.int8)
    if len(set(labels)) < 2 or not any(len(bag.features) for bag, _ in labelled):
        raise Invalid("The corpora need spam and ham that differ and that have words.")
    pool = {
        member: [m.bag for m in messages.sample(tx, member, inputs.POOL_MESSAGES // len(members))]
        for member in members
    }
    return Shared(public, Background([bag for bag, _ in labelled], labels, pool))


def mailbox_of(tx: Transaction, user_id: int) -> Mailbox:
    mail = [message for batch in messages.in_batches(tx, user_id) for message in batch]
    return Mailbox(
        user_id,
        [m.bag for m in mail],
        np.array([CODES[m.label] for m in mail], np.int8),
        sent=np.array([m.sent for m in mail], bool),
        by_filter=np.array([m.label_source == "filter" for m in mail], bool),
    )
