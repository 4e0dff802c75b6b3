"""Weighted, labelled rows, and the statistics of their words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import vstack

from tpn2._base import Floats, Mask, Matrix

FEW = 300  # a class of this many messages has half the say that a large one has
LEAST_LEANING = 0.2  # a neutral word may yet matter in the company of others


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

    def columns(self, kept: Mask) -> Self:
        return type(self)(self.X[:, kept], self.spam, self.weight)

    def class_weights(self) -> Floats:
        return np.bincount(self.spam, self.weight, 2).astype(float)

    def say(self) -> Floats:
        """How far each class is to be believed, from 0 to 1."""
        return self.class_weights() / (self.class_weights() + FEW)

    def weighing(self, ham: float, spam: float) -> Self:
        """The same rows, with these totals for the two classes."""
        factors = np.array([ham, spam]) / self.class_weights()
        return type(self)(self.X, self.spam, self.weight * factors[self.spam.astype(int)])

    def at_most(self, ham: int, spam: int, random: np.random.RandomState) -> Self:
        """A sample of each class."""
        order = random.permutation(np.flatnonzero(self.weight))
        is_spam = self.spam[order]
        return self[np.sort(np.append(order[~is_spam][:ham], order[is_spam][:spam]))]

    def word_counts(self) -> Floats:
        """Of shape (2, n_features)."""
        return np.array([(self.weight * side) @ self.X for side in (~self.spam, self.spam)])

    def leaning(self) -> Floats:
        """How far each word leans to either class: the size of naive Bayes' log ratio."""
        counts = self.word_counts()
        totals = counts.sum(axis=1, keepdims=True) + 1
        ham, spam = np.log(counts / totals + 1 / totals.sum())
        return np.asarray(np.abs(spam - ham) + LEAST_LEANING)


def document_frequency(X: Matrix) -> NDArray[np.intp]:
    return np.bincount(X.indices, minlength=X.shape[1])


def rarity(*parts: Matrix) -> Floats:
    """Inverse document frequency. A word of a single row links it to no other and gets 0."""
    frequency = sum(map(document_frequency, parts))
    rows = sum(X.shape[0] for X in parts)
    return np.where(frequency > 1, 1 + np.log((1 + rows) / (1 + frequency)), 0)
