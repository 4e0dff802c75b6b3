"""The frame of both positive naive Bayes learners."""

from abc import ABCMeta, abstractmethod
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit
from sklearn.utils._param_validation import Interval

from tpn2._base import BinaryClassifier, Floats, Mask, Matrix, Seed
from tpn2.priors import Prior


class BasePositiveNB(BinaryClassifier, metaclass=ABCMeta):
    prior: Prior
    forgetting: float
    random_state: Seed

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "prior": [Interval(Real, 0, 1, closed="neither")],
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "forgetting": [Interval(Real, 0, 1, closed="left")],
        "random_state": ["random_state"],
    }

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _count(self, X: Matrix, positive: Mask, weight: Floats) -> None: ...

    @abstractmethod
    def _subtract(self, prior: float) -> None: ...

    @abstractmethod
    def _log_ratio(self, X: Matrix) -> Floats: ...

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        self._set_classes(labels[weight > 0])
        self._start()
        self._count(X, labels == self.classes_[1], weight)
        self.prior_ = self.prior
        self._subtract(self.prior_)
        self.intercept_ = np.array([logit(self.prior_)])
        return self

    def decision_function(self, X: Matrix) -> Floats:
        return self._log_ratio(self._check_rows(X)) + self.intercept_

    def predict_proba(self, X: Matrix) -> Floats:
        return np.asarray(expit(np.outer(self.decision_function(X), [-1, 1])))
