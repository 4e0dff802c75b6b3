"""A user's label decides for that message and for its near copies, whatever the model says."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import Bag, Message
from mailtailor.features.minhash import fingerprint
from mailtailor.labels.incoming import Mail
from mailtailor.labels.similarity import are_same_ham, are_same_spam
from mailtailor.mail.domains import registered_domain
from mailtailor.mail.label import Label
from mailtailor.store import messages
from mailtailor.store.database import Transaction
from mailtailor.store.users import User
from mailtailor.turns import give_way

FIRST_CHUNK, LARGEST_CHUNK = 16, 1000

Match = Callable[[Sequence[Mail], Sequence[Mail]], NDArray[np.bool_]]


class Labels(NamedTuple):
    """Those that may decide a message's verdict, so none that a filter set."""

    own: Label | None = None
    of_near_copy: Label | None = None


NO_LABELS = Labels()


def labels_for(tx: Transaction, user: User | None, batch: Sequence[Mail]) -> list[Labels]:
    """Where labelled near copies disagree, ham wins. Sent mail's label holds for itself alone."""
    if user is None or not user.label_count:
        return [NO_LABELS] * len(batch)
    ids, fingerprints = [m.id for m in batch], [fingerprint(m.bag) for m in batch]
    own = messages.labelled_sharing_a_band(tx, user.id, ids, fingerprints)
    open_to_copies = [mail for mail in batch if mail.id not in own]

    def chunks(label: Label) -> Iterator[Sequence[Mail]]:
        for chunk in _growing([id for id in own if own[id] == label]):
            yield [m for m in messages.words(tx, user.id, chunk) if not m.sent]

    like_ham = _matching(_same_ham, open_to_copies, chunks("ham"))
    like_spam = _matching(_same_spam, open_to_copies, chunks("spam"))

    def of_near_copy(mail: Mail) -> Label | None:
        if id(mail) in like_ham and not mail.forged:
            return "ham"
        return "spam" if id(mail) in like_spam else None

    return [Labels(own.get(mail.id), of_near_copy(mail)) for mail in batch]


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


def _growing(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    """Where thousands are alike, the first few settle it, and the rest need never be read."""
    start, size = 0, FIRST_CHUNK
    while chunk := ids[start : start + size]:
        yield chunk
        start, size = start + size, min(4 * size, LARGEST_CHUNK)


def _matching(match: Match, batch: Sequence[Mail], chunks: Iterator[Sequence[Mail]]) -> set[int]:
    """The identities of those in the batch that match any message of any chunk."""
    left, others = batch, filter(None, chunks)
    while left and (chunk := next(others, None)):
        left = list(compress(left, np.ravel(~match(left, chunk).any(axis=1))))
        give_way()
    return set(map(id, batch)) - set(map(id, left))
