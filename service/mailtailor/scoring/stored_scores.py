"""Keeping the scores of stored mail in step with the live model, the labels and the senders."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mailtailor.accounts.users import current_user
from mailtailor.features.document import Message
from mailtailor.labels import near_copies
from mailtailor.labels.address_book import AddressBook, address_book
from mailtailor.labels.decisions import Decision, decide, decide_all
from mailtailor.labels.incoming import Mail
from mailtailor.labels.near_copies import Labels
from mailtailor.scoring.scorers import Scorer, live_scorer
from mailtailor.service import Service
from mailtailor.store import messages, users
from mailtailor.store.database import Transaction
from mailtailor.store.documents import Row
from mailtailor.store.users import User


def columns(
    scorer: Scorer | None, batch: Sequence[Message], decisions: Sequence[Decision]
) -> list[Row]:
    """What is stored of each message's score."""
    overrides = [decision.override for decision in decisions]
    margins = scorer.margins(batch, overrides) if scorer else [None] * len(batch)
    return [d._asdict() | {"margin": margin} for d, margin in zip(decisions, margins, strict=True)]


def rescore(tx: Transaction, user: User, scorer: Scorer) -> User:
    """Score all the user's stored mail afresh. The caller holds the user's lock."""
    for batch in messages.in_batches(tx, user.id):
        margins = scorer.margins(batch, [m.override for m in batch])
        changes = {m.id: {"margin": margin} for m, margin in zip(batch, margins, strict=True)}
        messages.change(tx, user.id, changes)
    return users.change(tx, user.id, scored_with=scorer.model_id)


@contextmanager
def changing(service: Service, user: User) -> Iterator[tuple[Transaction, User, Scorer | None]]:
    """Lock the user, whose stored scores are then those of the live model."""
    with service.db.writing() as tx:
        user = current_user(tx, user, lock=True)
        scorer = live_scorer(service, tx, user, user.space)
        if scorer and scorer.model_id != user.scored_with:
            user = rescore(tx, user, scorer)
        yield tx, user, scorer


@contextmanager
def viewing(service: Service, user: User) -> Iterator[tuple[Transaction, User, Scorer | None]]:
    """A snapshot in which the user's stored scores are those that classifying would give.

    A new base model, rule or correspondent leaves stored scores behind; they catch up here.
    """
    with service.db.reading() as tx:
        user = current_user(tx, user)
        scorer = live_scorer(service, tx, user, user.space)
        is_scored = scorer is None or scorer.model_id == user.scored_with
        if is_scored and user.decided_with == user.senders_revision:
            yield tx, user, scorer
            return
    # Under the same lock, or a running import could outdate the scores again and again.
    with changing(service, user) as (tx, user, scorer):
        yield tx, _apply_senders(service, tx, user, scorer), scorer


def book_for_storing(service: Service, tx: Transaction, user: User) -> AddressBook:
    """An empty one while the stored mail lags anyway, so an import doesn't load one per batch."""
    is_behind = user.decided_with != user.senders_revision
    return AddressBook() if is_behind else address_book(service, tx, user)


def apply_labels(
    tx: Transaction, user: User, scorer: Scorer | None, changed: Sequence[Message]
) -> None:
    """Bring up to date the mail that these changed or deleted labels bear on."""
    affected = near_copies.open_to_labels_of(tx, user, changed) if changed else []
    for start in range(0, len(affected), messages.BATCH):
        _decide_again(tx, user, scorer, AddressBook(), affected[start : start + messages.BATCH])
    users.note_new_senders(tx, user.id)  # a label may begin or end the trust in its sender


def _apply_senders(service: Service, tx: Transaction, user: User, scorer: Scorer | None) -> User:
    """Find the outdated verdicts without reading any words, and decide only those again."""
    if user.decided_with == user.senders_revision:
        return user
    book = address_book(service, tx, user)
    outdated = [
        m.id
        for m in messages.not_decided_by_label(tx, user.id)
        for labels in [Labels(None, m.override if m.reason == "near-copy" else None)]
        if decide(m, labels, book) != (m.reason, m.override)
    ]
    for start in range(0, len(outdated), messages.BATCH):
        batch = messages.words(tx, user.id, outdated[start : start + messages.BATCH])
        _decide_again(tx, user, scorer, book, batch)
    return users.change(tx, user.id, decided_with=user.senders_revision)


def _decide_again(
    tx: Transaction, user: User, scorer: Scorer | None, book: AddressBook, batch: Sequence[Mail]
) -> None:
    rows = columns(scorer, batch, decide_all(tx, user, book, batch))
    messages.change(tx, user.id, {m.id: row for m, row in zip(batch, rows, strict=True)})
