"""Supervised naive Bayes with kernel density estimates."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.utils._param_validation import Interval

from tpn2._base import Classifier, Floats, Matrix, check_known_labels
from tpn2._densities import Tally, columns, kernel_densities


class KernelNB(Classifier):
    """Flexible Bayes: naive Bayes with a Gaussian kernel on each training value.

    With n rows in class c, and the width ``h = bandwidth / sqrt(n)``::

        p(x_j|c) = 1/n sum_i N(x_j; x_ij, h^2)

    A feature that repeats a few values in several classes has the smallest class's width in all.

    Parameters
    ----------
    bandwidth : float, default=1.0
        It is in the features' own units, so standardise them.
    forgetting : float in [0, 1), default=0.0
        The share of all earlier rows' weight that each `partial_fit` discards.

    Attributes
    ----------
    class_count_ : ndarray of shape (n_classes,)
        The weight of each class's rows.

    Examples
    --------
    One Gaussian could not follow a class that lies on both sides of the other.

    >>> X = [[-3], [3], [-0.1], [0.1]]
    >>> KernelNB().fit(X, ["out", "out", "in", "in"]).predict([[-2.5], [0], [2.5]]).tolist()
    ['out', 'in', 'out']
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "bandwidth": [Interval(Real, 0, None, closed="neither")],
        "forgetting": [Interval(Real, 0, 1, closed="left")],
    }

    def __init__(self, bandwidth: float = 1.0, *, forgetting: float = 0.0) -> None:
        self.bandwidth = bandwidth
        self.forgetting = forgetting

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from rows of any number of classes."""
        return self._learn(X, y, None, sample_weight, first=True)

    def partial_fit(
        self,
        X: Matrix,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from one more batch. Pass `classes` if the first batch lacks some."""
        return self._learn(X, y, classes, sample_weight, first=not hasattr(self, "classes_"))

    def _learn(
        self,
        X: Matrix,
        y: ArrayLike,
        classes: ArrayLike | None,
        sample_weight: ArrayLike | None,
        *,
        first: bool,
    ) -> Self:
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight, reset=first)
        if first:
            self.classes_ = np.unique(labels if classes is None else np.asarray(classes))
            self._tallies = [[Tally() for _ in self.classes_] for _ in range(X.shape[1])]
        check_known_labels(labels, self.classes_)
        members = [labels == label for label in self.classes_]
        for values, tallies in zip(columns(X), self._tallies, strict=True):
            for rows, tally in zip(members, tallies, strict=True):
                tally.add(values[rows], weight[rows], 1 - self.forgetting)
        self.class_count_ = np.array([tally.total for tally in self._tallies[0]])
        return self

    def predict_log_proba(self, X: Matrix) -> Floats:
        """log p(c|x), of shape (n_samples, n_classes)."""
        X = self._check_rows(X)
        seen = np.flatnonzero(self.class_count_)
        joint = np.full((X.shape[0], len(self.classes_)), -np.inf)
        joint[:, seen] = np.log(self.class_count_[seen])
        for values, tallies in zip(columns(X), self._tallies, strict=True):
            densities = kernel_densities([tallies[index] for index in seen], self.bandwidth)
            joint[:, seen] += np.transpose([density.log_pdf(values) for density in densities])
        return np.asarray(log_softmax(joint, axis=1))

    def predict_proba(self, X: Matrix) -> Floats:
        """p(c|x), of shape (n_samples, n_classes)."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Matrix) -> NDArray[Any]:
        """The likeliest class of each row."""
        likeliest = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
