"""Learners that find reliable negatives first, and then learn from them."""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length

from tpn2._base import UNLABELLED, Matrix, Seed, Wrapper, seeded_clone
from tpn2.first_steps import FirstStep, OneDNF
from tpn2.second_steps import GrowingSVM


class BaseTwoStep(Wrapper, metaclass=ABCMeta):
    """A subclass names its two steps."""

    random_state: Seed

    @abstractmethod
    def _steps(self) -> tuple[FirstStep, Any]: ...

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        known_negatives: ArrayLike | None = None,
    ) -> Self:
        """Learn from `y`: 1 positive, 0 unlabelled.

        `known_negatives` is a mask of unlabelled rows that are negative whatever the first step
        makes of them.
        """
        X, labels, weight = self._check_training(X, y, sample_weight)
        self._set_classes(labels[weight > 0])
        positive = labels == self.classes_[1]
        first, second = (seeded_clone(step, self.random_state) for step in self._steps())

        self.negatives_ = first.find_negatives(X, positive, weight)
        if known_negatives is not None:
            check_consistent_length(X, known_negatives)
            self.negatives_ |= np.asarray(known_negatives, dtype=bool) & ~positive
        sides = np.select([positive, self.negatives_], [1, 0], UNLABELLED)
        self.estimator_ = second.fit(X, sides, sample_weight=weight)
        return self

    @property
    def n_iter_(self) -> int:
        """The number of rounds that the second step took."""
        return int(self.estimator_.n_iter_)


class PEBL(BaseTwoStep):
    """Positive example based learning: `OneDNF`, then `GrowingSVM`.

    Parameters
    ----------
    svm : classifier, default=None
        Any scikit-learn SVM, so any kernel. None means ``LinearSVC()``.
    min_share : float in [0, 1], default=0.25
        The least share of the unlabelled rows to start from as negatives.
    max_iter : int, default=20
        The most SVMs to train.
    random_state : int, RandomState or None, default=None

    Examples
    --------
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> PEBL().fit(X, [1, 1, 0, 0, 0, 0]).predict(X).tolist()
    [1, 1, 1, 0, 0, 0]
    """

    def __init__(
        self,
        svm: Any = None,
        *,
        min_share: float = 0.25,
        max_iter: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.svm = svm
        self.min_share = min_share
        self.max_iter = max_iter
        self.random_state = random_state

    def _steps(self) -> tuple[FirstStep, Any]:
        return OneDNF(self.min_share), GrowingSVM(self.svm, max_iter=self.max_iter)
