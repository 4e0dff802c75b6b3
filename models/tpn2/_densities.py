"""The distribution of one feature in one class, gathered batch by batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import issparse
from scipy.special import ndtr
from sklearn.utils import gen_batches

from tpn2._base import Floats, Matrix

FORGOTTEN = 1e-12  # the share of the weight below which a faded value is dropped
BATCH_CELLS = 1_000_000  # bounds the memory of comparing each point with each kernel


@dataclass(frozen=True)
class Mixture:
    """Gaussians of one width. `shares` sum to 1."""

    centres: Floats
    shares: Floats
    width: float

    def log_pdf(self, x: Floats) -> Floats:
        distinct, places = np.unique(x, return_inverse=True)
        parts = []
        for distances in self._distances(distinct):
            # Measured from the nearest kernel, so that far points don't underflow to log 0.
            exponents = -0.5 * distances**2
            nearest = exponents.max(axis=1)
            parts.append(nearest + np.log(np.exp(exponents - nearest[:, None]) @ self.shares))
        return np.asarray(np.concatenate(parts)[places] - np.log(self.width * np.sqrt(2 * np.pi)))

    def cdf(self, x: Floats) -> Floats:
        return np.concatenate([ndtr(distances) @ self.shares for distances in self._distances(x)])

    def grid(self, points: int) -> Floats:
        """Evenly spaced points that span nearly all of the mass."""
        reach = 5 * self.width
        return np.linspace(self.centres.min() - reach, self.centres.max() + reach, points)

    def _distances(self, x: Floats) -> Iterator[Floats]:
        for batch in gen_batches(len(x), 1 + BATCH_CELLS // len(self.centres)):
            yield (x[batch, None] - self.centres) / self.width


@dataclass
class Moments:
    """The weight, mean and variance of the values so far."""

    total: float = 0.0
    mean: float = 0.0
    variance: float = 0.0

    def add(self, values: Floats, weight: Floats, keep: float) -> None:
        old = keep * self.total
        self.total = old + weight.sum()
        if self.total:
            shift = weight @ (values - self.mean) / self.total
            self.mean += shift
            squares = old * (self.variance + shift**2) + weight @ (values - self.mean) ** 2
            self.variance = squares / self.total

    def gaussian(self, extra_variance: float) -> Mixture:
        return Mixture(np.array([self.mean]), np.ones(1), np.sqrt(self.variance + extra_variance))


@dataclass
class Tally:
    """The distinct values so far, in order, with the weight of each."""

    values: Floats = field(default_factory=lambda: np.empty(0))
    weights: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def add(self, values: Floats, weight: Floats, keep: float) -> None:
        distinct, places = np.unique(np.concatenate([self.values, values]), return_inverse=True)
        weights = np.bincount(places, np.concatenate([keep * self.weights, weight]))
        remembered = weights > FORGOTTEN * weights.sum()
        self.values, self.weights = distinct[remembered], weights[remembered].astype(np.float64)

    def weights_of(self, values: Floats) -> Floats:
        """The weight of each of `values`, which are in order and include all of ours."""
        weights = np.zeros(len(values))
        weights[np.searchsorted(values, self.values)] = self.weights
        return weights


def kernel_densities(tallies: Sequence[Tally], bandwidth: float) -> list[Mixture]:
    """One feature's density in each class, with kernels ``bandwidth / sqrt(n)`` wide.

    n is the class's weight. But on a value that several classes hold, the larger class would
    then win by its narrower kernels alone. So there n is at most the number of distinct values,
    though not less than the smallest class's. That gives a feature of few values one width, and
    leaves a continuous one with a chance tie as it is.
    """
    values = np.concatenate([tally.values for tally in tallies])
    distinct = len(np.unique(values))
    sizes = [tally.total for tally in tallies]
    if distinct < len(values):
        most = max(distinct, min(sizes))
        sizes = [min(size, most) for size in sizes]
    return [
        Mixture(tally.values, tally.weights / tally.total, bandwidth / np.sqrt(size))
        for tally, size in zip(tallies, sizes, strict=True)
    ]


def columns(X: Matrix) -> Iterator[Floats]:
    """Each feature's values. Of a sparse matrix, only one column is dense at a time."""
    if not issparse(X):
        yield from X.T
        return
    X = X.tocsc()
    for index in range(X.shape[1]):
        yield X[:, index : index + 1].toarray().ravel()
