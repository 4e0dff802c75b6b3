"""A user's label decides for that message and for its near copies, whatever the model says."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import Bag, Message
from mailtailor.features.minhash import fingerprint
from mailtailor.labels.incoming import Mail
from mailtailor.labels.similarity import are_near, are_same_ham, are_same_spam
from mailtailor.mail.domains import registered_domain
from mailtailor.mail.label import Label
from mailtailor.store import messages
from mailtailor.store.database import Transaction
from mailtailor.store.users import User

CHUNK = 1000

M = TypeVar("M", bound=Message)
Match = Callable[[Sequence[M], Sequence[M]], NDArray[np.bool_]]


class Labels(NamedTuple):
    """Those that may decide a message's verdict, so none that a filter set."""

    own: Label | None = None
    of_near_copy: Label | None = None


def labels_for(tx: Transaction, user: User | None, batch: Sequence[Mail]) -> list[Labels]:
    """Where labelled near copies disagree, ham wins. Sent mail's label holds for itself alone."""
    if user is None or not user.label_count:
        return [Labels()] * len(batch)
    labelled = _candidates(tx, user, batch, labelled=True)
    own = {message.id: message.label for message in labelled}
    like_ham = _any(_same_ham, batch, [m for m in labelled if m.label == "ham" and not m.sent])
    like_spam = _any(_same_spam, batch, [m for m in labelled if m.label == "spam"])
    return [
        Labels(own.get(mail.id), "ham" if ham and not mail.forged else "spam" if spam else None)
        for mail, ham, spam in zip(batch, like_ham, like_spam, strict=True)
    ]


def open_to_labels_of(
    tx: Transaction, user: User, changed: Sequence[Message]
) -> list[messages.Words]:
    """The mail that a label of one of these may decide for, themselves included."""
    unlabelled = _candidates(tx, user, changed, labelled=False)
    ids, near = {message.id for message in changed}, _any(_near, unlabelled, changed)
    return [m for m, is_near in zip(unlabelled, near, strict=True) if is_near or m.id in ids]


def _candidates(
    tx: Transaction, user: User, batch: Sequence[Message], *, labelled: bool
) -> list[messages.Words]:
    ids, fingerprints = [m.id for m in batch], [fingerprint(m.bag) for m in batch]
    return messages.sharing_a_band(tx, user.id, ids, fingerprints, labelled=labelled)


def _near(rows: Sequence[Message], others: Sequence[Message]) -> NDArray[np.bool_]:
    return are_near(_bags(rows), _bags(others))


def _same_spam(rows: Sequence[Mail], spam: Sequence[Mail]) -> NDArray[np.bool_]:
    return are_same_spam(_bags(rows), _bags(spam))


def _same_ham(rows: Sequence[Mail], ham: Sequence[Mail]) -> NDArray[np.bool_]:
    ours, theirs = (np.array([_domain(mail.sender) for mail in side]) for side in (rows, ham))
    same: NDArray[np.bool_] = (ours[:, None] == theirs) & are_same_ham(_bags(rows), _bags(ham))
    return same


def _domain(sender: str) -> str:
    """A name with no address equals only itself, and never a domain that it spells."""
    _, at, host = sender.rpartition("@")
    return f"@{registered_domain(host) or host}" if at else sender


def _bags(batch: Sequence[Message]) -> list[Bag]:
    return [message.bag for message in batch]


def _any(match: Match[M], batch: Sequence[M], others: Sequence[M]) -> NDArray[np.bool_]:
    """For each of the batch, whether it matches any of the others."""
    found = np.zeros(len(batch), bool)
    for i in range(0, len(batch), CHUNK):
        for j in range(0, len(others), CHUNK):
            found[i : i + CHUNK] |= match(batch[i : i + CHUNK], others[j : j + CHUNK]).any(axis=1)
    return found
