"""What a method is given, and what it gives back."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from mailtailor.features.document import Bag
from mailtailor.features.matrix import presence, union, vocabulary
from mailtailor.scoring.model import Model
from tpn2.adaptive import Parameters, guess_labels

SPAM, HAM, UNLABELLED = 1, 0, -1
PUBLIC = -1  # the group of public mail; a user's group is their id

POOL_USERS = 32
POOL_MESSAGES = 6000
MAILBOX_WORDS = 500_000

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
    model: Model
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

    def part(self, rows: NDArray[np.bool_], columns: NDArray[np.int64]) -> "TrainingSet":
        X = self.X[rows][:, self.columns.searchsorted(columns)]
        return TrainingSet(X, self.y[rows], self.weight[rows], self.groups[rows], columns)


@dataclass(frozen=True)
class Public:
    """The corpora's mail, and the constants with which it is learnt.

    Two are equal if their content is, so that a later job need not fit the base model again.
    """

    bags: Sequence[Bag] = field(compare=False)
    labels: NDArray[np.int8] = field(compare=False)
    is_mail: bool = True  # or its features are no words, and have no embeddings
    parameters: Parameters = field(default_factory=Parameters)
    digest: bytes = field(init=False)

    def __post_init__(self) -> None:
        digest = hashlib.sha256()
        for bag, label in zip(self.bags, self.labels.tolist(), strict=True):
            digest.update(b"%d %d " % (label, len(bag.features)) + bag.features.tobytes())
        object.__setattr__(self, "digest", digest.digest())

    @cached_property
    def columns(self) -> NDArray[np.int64]:
        return vocabulary(self.bags)

    @cached_property
    def presence(self) -> csr_array:
        return presence(self.bags, self.columns)


@dataclass(frozen=True, eq=False)
class Background:
    """The mail that all users of one training share. What derives from it is computed once."""

    public: Public
    pool: Mapping[int, Sequence[Bag]]  # a sample of each user's mail, never their labels

    def training_set(self, mailbox: Mailbox, *, guessed: bool = False) -> TrainingSet:
        """Public mail, then the other users' mail, then this user's.

        The other users' mail is unlabelled, or if `guessed` has labels guessed from its content.
        It keeps only the words that two of them hold, so no weight shows what one user's mail has.
        """
        others = [user for user in self.pool if user != mailbox.user]
        held = [self._vocabularies[user] for user in others]
        words, holders = np.unique(
            np.concatenate([np.empty(0, np.int64), *held]), return_counts=True
        )
        common = words[holders > 1]
        own = vocabulary(mailbox.bags, MAILBOX_WORDS)
        columns = union(self.public.columns, common, own)

        parts = [_rows(self.public.presence, self.public.labels, PUBLIC, self.public.columns)]
        if len(common):
            pool = self._guessed if guessed else self._pooled
            parts.append(pool.part(pool.groups != mailbox.user, common))
        parts.append(_rows(presence(mailbox.bags, columns), mailbox.labels, mailbox.user, columns))
        return _stacked(parts, columns)

    @cached_property
    def _vocabularies(self) -> dict[int, NDArray[np.int64]]:
        return {user: vocabulary(bags) for user, bags in self.pool.items()}

    @cached_property
    def _pooled(self) -> TrainingSet:
        parts = [
            _rows(presence(bags, words), np.full(len(bags), UNLABELLED, np.int8), user, words)
            for (user, bags), words in zip(
                self.pool.items(), self._vocabularies.values(), strict=True
            )
        ]
        return _stacked(parts, union(*(part.columns for part in parts)))

    @cached_property
    def _guessed(self) -> TrainingSet:
        public = _rows(self.public.presence, self.public.labels, PUBLIC, self.public.columns)
        both = _stacked([public, self._pooled], union(public.columns, self._pooled.columns))
        labels, weight = guess_labels(
            both.X, both.y, groups=both.groups, random_state=0, parameters=self.public.parameters
        )
        pooled = both.groups != PUBLIC
        return replace(self._pooled, y=labels[pooled].astype(np.int8), weight=weight[pooled])


def _rows(X: csr_array, y: NDArray[np.int8], group: int, columns: NDArray[np.int64]) -> TrainingSet:
    return TrainingSet(X, y, np.ones(len(y)), np.full(len(y), group), columns)


def _stacked(parts: Sequence[TrainingSet], columns: NDArray[np.int64]) -> TrainingSet:
    """One below the other, with `columns`, which hold those of each."""

    def widened(part: TrainingSet) -> csr_array:
        places = columns.searchsorted(part.columns).astype(np.int32)
        arrays = part.X.data, places[part.X.indices], part.X.indptr
        return csr_array(arrays, shape=(len(part.y), len(columns)))

    return TrainingSet(
        X=vstack([widened(part) for part in parts], format="csr"),
        y=np.concatenate([part.y for part in parts]),
        weight=np.concatenate([part.weight for part in parts]),
        groups=np.concatenate([part.groups for part in parts]),
        columns=columns,
    )
