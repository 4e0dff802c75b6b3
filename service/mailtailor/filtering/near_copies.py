"""A user's label decides for that message and for its near copies, whatever the model says."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mailtailor.filtering import scoring
from mailtailor.filtering.learning.matrix import presence, vocabulary
from mailtailor.filtering.scoring import Message, Scorer
from mailtailor.mail.document import Label
from mailtailor.mail.likeness import NEAR, fingerprint
from mailtailor.store import messages
from mailtailor.store.database import Transaction
from mailtailor.store.users import User

CHUNK = 1000


def rulings(tx: Transaction, user: User | None, batch: Sequence[Message]) -> list[Label | None]:
    """Each message's own label, else that of its near copies. Where those disagree, ham wins."""
    if user is None or not user.label_count:
        return [None] * len(batch)
    labelled = _candidates(tx, user, batch, labelled=True)
    own = {message.id: message.label for message in labelled}
    like_ham = _has_near_copy(batch, [m for m in labelled if m.label == "ham"])
    like_spam = _has_near_copy(batch, [m for m in labelled if m.label == "spam"])
    return [
        own.get(message.id) or ("ham" if ham else "spam" if spam else None)
        for message, ham, spam in zip(batch, like_ham, like_spam, strict=True)
    ]


def spread(tx: Transaction, user: User, scorer: Scorer | None, changed: Sequence[Message]) -> None:
    """Bring up to date the unlabelled mail that these changed or deleted labels bear on."""
    unlabelled = _candidates(tx, user, changed, labelled=False)
    ids, near = {message.id for message in changed}, _has_near_copy(unlabelled, changed)
    affected = [m for m, is_near in zip(unlabelled, near, strict=True) if is_near or m.id in ids]
    for start in range(0, len(affected), CHUNK):
        batch = affected[start : start + CHUNK]
        columns = scoring.columns(scorer, batch, rulings(tx, user, batch))
        messages.change(tx, user.id, {m.id: row for m, row in zip(batch, columns, strict=True)})


def _candidates(
    tx: Transaction, user: User, batch: Sequence[Message], *, labelled: bool
) -> list[messages.Words]:
    ids, fingerprints = [m.id for m in batch], [fingerprint(m.bag) for m in batch]
    return messages.sharing_a_band(tx, user.id, ids, fingerprints, labelled=labelled)


def _has_near_copy(batch: Sequence[Message], others: Sequence[Message]) -> NDArray[np.bool_]:
    found = np.zeros(len(batch), bool)
    for i in range(0, len(batch), CHUNK):
        for j in range(0, len(others), CHUNK):
            found[i : i + CHUNK] |= _near(batch[i : i + CHUNK], others[j : j + CHUNK]).any(axis=1)
    return found


def _near(rows: Sequence[Message], columns: Sequence[Message]) -> NDArray[np.bool_]:
    left, right = [m.bag for m in rows], [m.bag for m in columns]
    features = vocabulary(min(left, right, key=len))
    shared = (presence(left, features) @ presence(right, features).T).toarray()
    sizes = np.add.outer([len(bag.features) for bag in left], [len(bag.features) for bag in right])
    similar = shared / np.maximum(sizes - shared, 1) >= NEAR
    # Without this, a pair's outcome would depend on which others the index was asked about.
    ours, theirs = (np.array([fingerprint(bag) for bag in bags]) for bags in (left, right))
    near: NDArray[np.bool_] = similar & (ours[:, None] == theirs).any(axis=2)
    return near
