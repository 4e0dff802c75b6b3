"""The scores of stored mail, as a write leaves them.

A write scores only the messages in its hands. It notes what else it outdates, and `rescoring`
sees to that without the lock.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mailtailor.accounts.users import current_user
from mailtailor.features.document import Message
from mailtailor.features.minhash import fingerprint
from mailtailor.labels.address_book import AddressBook, address_book
from mailtailor.labels.decisions import Decision, decide
from mailtailor.labels.near_copies import Labels
from mailtailor.scoring.scorers import Scorer, live_scorer
from mailtailor.service import Service
from mailtailor.store import messages, rechecks, users
from mailtailor.store.database import Transaction
from mailtailor.store.messages import Score, Words
from mailtailor.store.users import User

# So much of a mailbox is scored within the transaction that makes a model live.
MOST_BYTES_AT_ONCE = 2 * 2**20


def scores_of(
    scorer: Scorer | None, batch: Sequence[Message], decisions: Sequence[Decision]
) -> list[Score]:
    overrides = [decision.override for decision in decisions]
    margins = scorer.margins(batch, overrides) if scorer else [None] * len(batch)
    return [Score(*decision, margin) for decision, margin in zip(decisions, margins, strict=True)]


def first_scores(
    service: Service, tx: Transaction, user: User, scorer: Scorer | None, batch: Sequence[Words]
) -> list[Score]:
    """Of mail that is being stored. Among labels, finding near copies and senders may take long."""
    book = AddressBook() if user.label_count else address_book(service, tx, user)
    own = [None if m.label_source == "filter" else m.label for m in batch]
    if user.label_count:
        unsure = [m.id for m, label in zip(batch, own, strict=True) if not label]
        rechecks.add(tx, user.id, dict.fromkeys(unsure))
    decisions = [decide(m, Labels(label), book) for m, label in zip(batch, own, strict=True)]
    return scores_of(scorer, batch, decisions)


def rescore(tx: Transaction, user: User, scorer: Scorer) -> User:
    """Score a small mailbox afresh, or leave a large one behind. The caller holds the lock."""
    if user.message_count > messages.BATCH or user.feature_bytes > MOST_BYTES_AT_ONCE:
        return users.change(tx, user.id, scored_with=None)
    batch = messages.sample(tx, user.id, messages.BATCH)
    margins = scorer.margins(batch, [m.override for m in batch])
    changes = {m.id: {"margin": margin} for m, margin in zip(batch, margins, strict=True)}
    messages.change(tx, user.id, changes)
    return users.change(tx, user.id, scored_with=scorer.model_id)


@contextmanager
def changing(service: Service, user: User) -> Iterator[tuple[Transaction, User, Scorer | None]]:
    """Lock the user, to store scores of the live model."""
    with service.db.writing() as tx:
        user = current_user(tx, user, lock=True)
        scorer = live_scorer(service, tx, user, user.space)
        if scorer and scorer.model_id != user.scored_with:
            only_model = None if user.message_count else scorer.model_id
            if only_model != user.scored_with:
                user = users.change(tx, user.id, scored_with=only_model)
        yield tx, user, scorer


def note_labels(tx: Transaction, user: User, changed: Sequence[Message]) -> None:
    """Outdate the mail that these changed or deleted labels bear on."""
    rechecks.add(tx, user.id, {m.id: fingerprint(m.bag) for m in changed})
    users.note_new_senders(tx, user.id)  # a label may begin or end the trust in its sender
