"""A user's label decides for that message and for its near copies, whatever the model says."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mailtailor.filtering import scoring
from mailtailor.filtering.resemblance import Match, are_near, are_same_spam
from mailtailor.filtering.scoring import Message, Scorer
from mailtailor.mail.document import Label
from mailtailor.mail.likeness import fingerprint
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
    like_ham = _any(are_near, batch, [m for m in labelled if m.label == "ham"])
    like_spam = _any(are_same_spam, batch, [m for m in labelled if m.label == "spam"])
    return [
        own.get(message.id) or ("ham" if ham else "spam" if spam else None)
        for message, ham, spam in zip(batch, like_ham, like_spam, strict=True)
    ]


def spread(tx: Transaction, user: User, scorer: Scorer | None, changed: Sequence[Message]) -> None:
    """Bring up to date the unlabelled mail that these changed or deleted labels bear on."""
    unlabelled = _candidates(tx, user, changed, labelled=False)
    ids, near = {message.id for message in changed}, _any(are_near, unlabelled, changed)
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


def _any(match: Match, batch: Sequence[Message], others: Sequence[Message]) -> NDArray[np.bool_]:
    """For each of the batch, whether it matches any of the others."""
    found = np.zeros(len(batch), bool)
    rows, columns = [m.bag for m in batch], [m.bag for m in others]
    for i in range(0, len(rows), CHUNK):
        for j in range(0, len(columns), CHUNK):
            found[i : i + CHUNK] |= match(rows[i : i + CHUNK], columns[j : j + CHUNK]).any(axis=1)
    return found
