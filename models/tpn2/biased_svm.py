"""An SVM that takes unlabelled rows as negatives whose errors cost little."""

from functools import partial
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import HasMethods, Interval

from tpn2._base import Floats, Mask, Matrix, Seed, Wrapper, seeded_clone
from tpn2._linear_svm import DUAL_TOLERANCE, linear_svm
from tpn2._search import HeldOut, coarse_to_fine

LOG_C_RANGE = (-2.0, 0.0)
LOG_BIAS_RANGE = (-0.5, 1.0)
SEARCH_TOLERANCE = 0.1  # LIBLINEAR's own default; a search needs only the signs of the scores


class BiasedSVM(Wrapper):
    """All of U is negative, and an error costs C+ on a positive but only C- on a row of U.

    A cost that is not given is searched, coarse to fine, for the best `pu_f_score` on held-out
    rows: C- from 0.01 to 1, and C+ from 0.3 to 10 times the value at which P weighs as much as
    U. Searching both trains up to 51 SVMs before the final one.

    Parameters
    ----------
    svm : classifier, default=None
        Any scikit-learn SVM with a C, so any kernel. That C multiplies both costs. None means a
        `LinearSVC`, which gives `coef_` and `intercept_`.
    C_positive, C_unlabelled : float, default=None
        C+ and C-.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    C_positive_, C_unlabelled_ : float
    estimator_ : the SVM, trained on all rows

    Examples
    --------
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> BiasedSVM(random_state=0).fit(X, [1, 1, 0, 0, 0, 0]).predict(X).tolist()
    [1, 1, 1, 0, 0, 0]
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "svm": [HasMethods(["fit"]), None],
        "C_positive": [Interval(Real, 0, None, closed="neither"), None],
        "C_unlabelled": [Interval(Real, 0, None, closed="neither"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        svm: Any = None,
        *,
        C_positive: float | None = None,
        C_unlabelled: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.svm = svm
        self.C_positive = C_positive
        self.C_unlabelled = C_unlabelled
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from `y`: 1 positive, 0 unlabelled."""
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        self._set_classes(labels[weight > 0])
        positive = labels == self.classes_[1]
        costs = self._choose_costs(X, positive, weight)
        self.C_positive_, self.C_unlabelled_ = costs
        self.estimator_ = self._train(costs, DUAL_TOLERANCE, X, positive, weight)
        return self

    def _choose_costs(self, X: Matrix, positive: Mask, weight: Floats) -> tuple[float, float]:
        if self.C_positive and self.C_unlabelled:
            return self.C_positive, self.C_unlabelled
        balance = float(weight[~positive].sum() / weight[positive].sum())

        def costs(log_bias: float, log_c: float) -> tuple[float, float]:
            ratio = balance * 10**log_bias
            if self.C_positive:
                return self.C_positive, self.C_positive / ratio
            unlabelled = self.C_unlabelled or 10**log_c
            return unlabelled * ratio, unlabelled

        held_out = HeldOut(X, positive, weight, self.random_state)
        one_given = self.C_positive or self.C_unlabelled
        best = coarse_to_fine(
            lambda *point: held_out.score(partial(self._train, costs(*point), SEARCH_TOLERANCE)),
            [LOG_BIAS_RANGE, (0, 0) if one_given else LOG_C_RANGE],
            points=3,
        )
        return costs(*best)

    def _train(
        self,
        costs: tuple[float, float],
        tolerance: float,
        X: Matrix,
        positive: Mask,
        weight: Floats,
    ) -> Any:
        default = linear_svm(X, cost=min(costs), dual_tolerance=tolerance)
        svm = seeded_clone(default if self.svm is None else self.svm, self.random_state)
        return svm.fit(X, positive, sample_weight=weight * np.where(positive, *costs))
