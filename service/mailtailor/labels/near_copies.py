"""A user's label decides for that message and for its near copies, whatever the model says."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import Message
from mailtailor.features.minhash import fingerprint
from mailtailor.labels.similarity import Match, are_near, are_same_spam
from mailtailor.mail.label import Label
from mailtailor.store import messages
from mailtailor.store.database import Transaction
from mailtailor.store.users import User

CHUNK = 1000


def overrides(tx: Transaction, user: User | None, batch: Sequence[Message]) -> list[Label | None]:
    """Each message's own label, else that of its near copies. Where those disagree, ham wins."""
    if user is None or not user.label_count:
        return [None] * len(batch)
    labelled = _candidates(tx, user, batch, labelled=True)
    own = {message.id: message.label for message in labelled}
    like_ham = _any(are_near, batch, [m for m in labelled if m.label == "ham"])
    like_spam = _any(are_same_spam, batch, [m for m in labelled if m.label == "spam"])
    return [
        own.get(message.id) or ("ham" if ham else "spam" if spam else None)
        for message, ham, spam in zip(batch, like_ham, like_spam, strict=True)
    ]


def unlabelled_near(
    tx: Transaction, user: User, changed: Sequence[Message]
) -> list[messages.Words]:
    """The unlabelled mail that a label of one of these may hold for, themselves included."""
    unlabelled = _candidates(tx, user, changed, labelled=False)
    ids, near = {message.id for message in changed}, _any(are_near, unlabelled, changed)
    return [m for m, is_near in zip(unlabelled, near, strict=True) if is_near or m.id in ids]


def _candidates(
    tx: Transaction, user: User, batch: Sequence[Message], *, labelled: bool
) -> list[messages.Words]:
    ids, fingerprints = [m.id for m in batch], [fingerprint(m.bag) for m in batch]
    return messages.sharing_a_band(tx, user.id, ids, fingerprints, labelled=labelled)


def _any(match: Match, batch: Sequence[Message], others: Sequence[Message]) -> NDArray[np.bool_]:
    """For each of the batch, whether it matches any of the others."""
    found = np.zeros(len(batch), bool)
    rows, columns = [m.bag for m in batch], [m.bag for m in others]
    for i in range(0, len(rows), CHUNK):
        for j in range(0, len(columns), CHUNK):
            found[i : i + CHUNK] |= match(rows[i : i + CHUNK], columns[j : j + CHUNK]).any(axis=1)
    return found
