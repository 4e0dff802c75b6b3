"""Weighted, labelled rows, and the statistics of their words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import vstack

from tpn2._base import Floats, Mask, Matrix


@dataclass(frozen=True)
class Examples:
    """Whatever comes in pairs here is ham first, then spam."""

    X: Matrix  # CSR
    spam: Mask
    weight: Floats

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        return type(self)(self.X[rows], self.spam[rows], self.weight[rows])

    def __add__(self, other: Self) -> Self:
        return type(self)(
            vstack([self.X, other.X], format="csr"),
            np.append(self.spam, other.spam),
            np.append(self.weight, other.weight),
        )

    @property
    def signs(self) -> Floats:
        return 2.0 * self.spam - 1

    def class_weights(self) -> Floats:
        return np.bincount(self.spam, self.weight, 2).astype(float)

    def class_reliability(self, half_at: float) -> Floats:
        """How far each class is to be believed, from 0 to 1."""
        return self.class_weights() / (self.class_weights() + half_at)

    def trust(self, half_at: float) -> float:
        """0 up to a third of `half_at` in the smaller class, and 1 from three times as many."""
        return float(np.interp(self.class_reliability(half_at).min(), (0.25, 0.75), (0, 1)))

    def times(self, ham: float, spam: float) -> Self:
        """The same rows, with each class's weights multiplied."""
        return type(self)(self.X, self.spam, self.weight * np.where(self.spam, spam, ham))

    def balanced(self) -> Self:
        return self.times(*self.weight.sum() / 2 / self.class_weights())

    def sample_rows(self, ham: int, spam: int, random: np.random.RandomState) -> NDArray[np.intp]:
        """At most so many of each class."""
        order = random.permutation(len(self.spam))
        is_spam = self.spam[order]
        return np.sort(np.append(order[~is_spam][:ham], order[is_spam][:spam]))

    def word_counts(self) -> Floats:
        """Of shape (2, n_features)."""
        return np.array([(self.weight * side) @ self.X for side in (~self.spam, self.spam)])

    def log_count_ratio(self) -> Floats:
        """Naive Bayes' weight of each word, above 0 for spam."""
        counts = self.word_counts()
        totals = counts.sum(axis=1, keepdims=True) + 1
        ham, spam = np.log(counts / totals + 1 / totals.sum())
        return np.asarray(spam - ham)


def capped(weight: Floats, most: float) -> Floats:
    """Scaled down, if need be, so that they add up to at most `most`."""
    return np.asarray(weight * (most / max(weight.sum(), most)))


def document_frequency(X: Matrix) -> NDArray[np.intp]:
    return np.bincount(X.indices, minlength=X.shape[1])


def idf(*parts: Matrix, keep: Mask | bool = False) -> Floats:
    """A word of a single row links it to no other and gets 0, unless it is one to `keep`."""
    frequency = sum(map(document_frequency, parts))
    rows = sum(X.shape[0] for X in parts)
    return np.where((frequency > 1) | keep, 1 + np.log((1 + rows) / (1 + frequency)), 0)
