"""Many classes from two-class classifiers, walked as a directed acyclic graph."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import MetaEstimatorMixin, clone

from tpn2._base import Classifier, Matrix, inherit_input_tags


class DecisionDAG(MetaEstimatorMixin, Classifier):
    """One classifier for each pair of k classes, of which a row meets only k - 1.

    The first and the last of the remaining classes are set against each other and the loser is
    struck off, until one is left.

    Parameters
    ----------
    estimator : classifier

    Attributes
    ----------
    estimators_ : dict
        The classifier for each pair ``(i, j)`` of places in `classes_`, with i < j.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> X = [[0], [1], [5], [6], [10], [11]]
    >>> DecisionDAG(SVC(kernel="linear")).fit(X, list("aabbcc")).predict([[4], [12]]).tolist()
    ['b', 'c']
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train a classifier for each pair of classes."""
        X, labels, weight = self._check_training(X, y, sample_weight)
        self.classes_ = np.unique(labels[weight > 0])
        if len(self.classes_) < 2:
            raise ValueError("DecisionDAG needs rows of two classes or more, but y holds 1 class.")
        self.estimators_ = {}
        for pair in combinations(range(len(self.classes_)), 2):
            first, last = self.classes_[list(pair)]
            rows = (labels == first) | (labels == last)
            weights = {} if sample_weight is None else {"sample_weight": weight[rows]}
            is_last = (labels[rows] == last).astype(int)
            self.estimators_[pair] = clone(self.estimator).fit(X[rows], is_last, **weights)
        return self

    def predict(self, X: Matrix) -> NDArray[Any]:
        """The class that each row is left with."""
        X = self._check_rows(X)
        first = np.zeros(X.shape[0], dtype=int)
        for span in range(len(self.classes_) - 1, 0, -1):
            last_wins = np.zeros_like(first)
            for node in np.unique(first):
                rows = first == node
                last_wins[rows] = self.estimators_[node, node + span].predict(X[rows])
            first += last_wins
        return np.asarray(self.classes_[first])

    def __sklearn_tags__(self) -> Any:
        return inherit_input_tags(super().__sklearn_tags__(), self.estimator)
