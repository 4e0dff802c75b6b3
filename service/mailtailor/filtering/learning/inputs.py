"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mailtailor.filtering.learning.matrix import presence, vocabulary
from mailtailor.filtering.learning.model import LinearModel
from mailtailor.mail.document import Bag

SPAM, HAM, UNLABELLED = 1, 0, -1
PUBLIC = -1  # the group of public mail; a user's group is their id

POOL_USERS = 32
POOL_MESSAGES = 6000

Progress = Callable[[str, float], None]  # stage, share done


@dataclass(frozen=True)
class Mailbox:
    user: int
    bags: Sequence[Bag]
    labels: NDArray[np.int8]  # SPAM, HAM or UNLABELLED


@dataclass(frozen=True)
class Learned:
    model: LinearModel
    spam_share: float | None = None  # as estimated for the mailbox
    warning: str | None = None  # in plain words, for the user
    # Each stage's "name", with whichever of "rounds", "positives" and "pi" it has.
    stages: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class TrainingSet:
    """One user's problem, in the convention of `tpn2`."""

    X: csr_array
    y: NDArray[np.int8]
    groups: NDArray[np.int64]
    columns: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Background:
    """The mail that all users of one training share. What derives from it is computed once."""

    public: Sequence[Bag]
    public_labels: NDArray[np.int8]
    pool: Mapping[int, Sequence[Bag]]  # a sample of each user's mail, never their labels

    @cached_property
    def public_columns(self) -> NDArray[np.int64]:
        return vocabulary(self.public)

    @cached_property
    def public_presence(self) -> csr_array:
        return presence(self.public, self.public_columns)

    @cached_property
    def _pool_vocabularies(self) -> dict[int, NDArray[np.int64]]:
        return {user: vocabulary(bags) for user, bags in self.pool.items()}

    def training_set(self, mailbox: Mailbox) -> TrainingSet:
        """Public mail, then the other users' mail, then this user's."""
        others = {user: bags for user, bags in self.pool.items() if user != mailbox.user}
        # A word of just one other user gets no column, so no explanation can give it away.
        theirs = [np.empty(0, np.int64), *(self._pool_vocabularies[user] for user in others)]
        words, owners = np.unique(np.concatenate(theirs), return_counts=True)
        usable = [self.public_columns, vocabulary(mailbox.bags), words[owners > 1]]
        columns = np.unique(np.concatenate(usable), sorted=True)

        parts = {PUBLIC: self.public, **others, mailbox.user: mailbox.bags}
        pooled = np.full(sum(map(len, others.values())), UNLABELLED, np.int8)
        return TrainingSet(
            X=presence([bag for bags in parts.values() for bag in bags], columns),
            y=np.concatenate([self.public_labels, pooled, mailbox.labels]),
            groups=np.repeat(list(parts), [len(bags) for bags in parts.values()]),
            columns=columns,
        )
