"""Keeping the scores of stored mail in step with the live model and the user's labels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mailtailor.accounts.users import current_user
from mailtailor.features.document import Message
from mailtailor.labels import near_copies
from mailtailor.mail.label import Label
from mailtailor.scoring.scorers import Scorer, live_scorer
from mailtailor.service import Service
from mailtailor.store import messages, users
from mailtailor.store.database import Transaction
from mailtailor.store.users import User


def columns(
    scorer: Scorer | None, batch: Sequence[Message], overrides: Sequence[Label | None]
) -> list[dict[str, Label | float | None]]:
    """What is stored of each message's score."""
    margins = scorer.margins(batch, overrides) if scorer else [None] * len(batch)
    return [{"ruling": r, "margin": margin} for r, margin in zip(overrides, margins, strict=True)]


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
    """A snapshot in which the user's stored scores are those of the live model.

    A new base model leaves the scores of those it serves behind; they catch up here.
    """
    while True:
        with service.db.reading() as tx:
            user = current_user(tx, user)
            scorer = live_scorer(service, tx, user, user.space)
            if scorer is None or scorer.model_id == user.scored_with:
                yield tx, user, scorer
                return
        with changing(service, user):
            pass


def apply_labels(
    tx: Transaction, user: User, scorer: Scorer | None, changed: Sequence[Message]
) -> None:
    """Bring up to date the unlabelled mail that these changed or deleted labels bear on."""
    affected = near_copies.unlabelled_near(tx, user, changed)
    for start in range(0, len(affected), messages.BATCH):
        batch = affected[start : start + messages.BATCH]
        rows = columns(scorer, batch, near_copies.overrides(tx, user, batch))
        messages.change(tx, user.id, {m.id: row for m, row in zip(batch, rows, strict=True)})
