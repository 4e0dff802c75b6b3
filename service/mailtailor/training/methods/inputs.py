"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from mailtailor.features.document import Bag
from mailtailor.features.matrix import presence, vocabulary
from mailtailor.scoring.model import LinearModel
from tpn2.adaptive import guess_labels

SPAM, HAM, UNLABELLED = 1, 0, -1
PUBLIC = -1  # the group of public mail; a user's group is their id

POOL_USERS = 32
POOL_MESSAGES = 6000

Progress = Callable[[str, float], None]  # stage, share done


@dataclass(frozen=True)
class Mailbox:
    """A mask that is left out is false for every message."""

    user: int
    bags: Sequence[Bag]
    labels: NDArray[np.int8]  # SPAM, HAM or UNLABELLED
    # Written by the user. It is HAM, but no sample of the ham that arrives.
    sent: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))
    # SPAM only because it lies in Junk, where a filter may have put it by mistake.
    by_filter: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))

    def __post_init__(self) -> None:
        for mask in ("sent", "by_filter"):
            if not len(getattr(self, mask)):
                object.__setattr__(self, mask, np.zeros(len(self.bags), bool))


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
    weight: NDArray[np.float64]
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

    def training_set(self, mailbox: Mailbox, *, guessed: bool = False) -> TrainingSet:
        """Public mail, then the other users' mail, then this user's.

        The other users' mail is unlabelled, or if `guessed` has labels guessed from its content.
        """
        shared = self._guessed if guessed else self._shared
        rows = shared.groups != mailbox.user
        # A word of just one other user gets no column, so no explanation can give it away.
        own = vocabulary(mailbox.bags)
        usable = self._common | np.isin(shared.columns, own, assume_unique=True)
        columns = np.union1d(shared.columns[usable], own)

        others = shared.X[rows][:, usable]
        places = np.searchsorted(columns, shared.columns[usable]).astype(np.int32)
        parts = others.data, places[others.indices], others.indptr
        others = csr_array(parts, shape=(rows.sum(), len(columns)))
        return TrainingSet(
            X=vstack([others, presence(mailbox.bags, columns)], format="csr"),
            y=np.append(shared.y[rows], mailbox.labels),
            weight=np.append(shared.weight[rows], np.ones(len(mailbox.bags))),
            groups=np.append(shared.groups[rows], np.full(len(mailbox.bags), mailbox.user)),
            columns=columns,
        )

    @cached_property
    def _shared(self) -> TrainingSet:
        parts = {PUBLIC: self.public, **self.pool}
        bags = [bag for part in parts.values() for bag in part]
        columns = vocabulary(bags)
        pooled = np.full(len(bags) - len(self.public), UNLABELLED, np.int8)
        return TrainingSet(
            X=presence(bags, columns),
            y=np.append(self.public_labels, pooled),
            weight=np.ones(len(bags)),
            groups=np.repeat(list(parts), [len(part) for part in parts.values()]),
            columns=columns,
        )

    @cached_property
    def _guessed(self) -> TrainingSet:
        shared = self._shared
        labels, weight = guess_labels(shared.X, shared.y, groups=shared.groups, random_state=0)
        return replace(shared, y=labels.astype(np.int8), weight=weight)

    @cached_property
    def _common(self) -> NDArray[np.bool_]:
        """Which shared columns are in public mail, or in that of two users or more."""
        shared = self._shared
        owners = np.zeros(len(shared.columns))
        for group in (PUBLIC, *self.pool):
            owners[shared.X[shared.groups == group].indices] += 2 if group == PUBLIC else 1
        return owners > 1
