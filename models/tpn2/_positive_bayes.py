"""The frame of both positive naive Bayes learners."""

from abc import ABCMeta, abstractmethod
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.utils._param_validation import Interval, StrOptions

from tpn2._base import (
    BinaryClassifier,
    Floats,
    LogOddsMixin,
    Mask,
    Matrix,
    Seed,
    check_known_labels,
)
from tpn2.priors import ESTIMATORS, Prior


class BasePositiveNB(LogOddsMixin, BinaryClassifier, metaclass=ABCMeta):
    """A subclass counts P and U, and takes the one's distribution out of the other's."""

    prior: Prior
    forgetting: float
    random_state: Seed

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "prior": [Interval(Real, 0, 1, closed="neither"), StrOptions(set(ESTIMATORS))],
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "forgetting": [Interval(Real, 0, 1, closed="left")],
        "random_state": ["random_state"],
    }

    @abstractmethod
    def _start(self) -> None:
        """Set all counts to nothing."""

    @abstractmethod
    def _count(self, X: Matrix, positive: Mask, weight: Floats) -> None:
        """Fade the counts by `forgetting`, and add these rows."""

    @abstractmethod
    def _subtract(self, prior: float) -> None:
        """Derive the negative class from the counts."""

    @abstractmethod
    def _log_ratio(self, X: Matrix) -> Floats:
        """log p(x|1) - log p(x|0) for each row."""

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from `y`: 1 positive, 0 unlabelled."""
        return self._learn(X, y, None, sample_weight, first=True)

    def partial_fit(
        self,
        X: Matrix,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from one more batch, after discarding the share `forgetting` of earlier ones.

        Pass ``classes=[0, 1]`` if the first batch has only one kind of row. A prior that is to
        be estimated comes from the first batch, which then needs both kinds.
        """
        return self._learn(X, y, classes, sample_weight, first=not hasattr(self, "prior_"))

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
            present = np.unique(labels[weight > 0])
            self._set_classes(present if classes is None else classes)
            if isinstance(self.prior, str) and len(present) < 2:
                raise ValueError(
                    f"prior={self.prior!r} is estimated from the first batch, which needs both "
                    "positive and unlabelled rows. Otherwise give the prior as a number."
                )
            self._start()
        check_known_labels(labels, self.classes_)
        positive = labels == self.classes_[1]
        if not isinstance(self.prior, str):
            self.prior_ = self.prior
        elif first:
            self.prior_ = ESTIMATORS[self.prior](self, X, positive, weight)
        self._count(X, positive, weight)
        self._subtract(self.prior_)
        self.intercept_ = np.array([logit(self.prior_)])
        return self

    def decision_function(self, X: Matrix) -> Floats:
        """The log-odds of the positive class, of shape (n_samples,)."""
        return np.asarray(self._log_ratio(self._check_rows(X)) + self.intercept_)
