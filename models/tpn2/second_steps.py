"""Second steps: learn from positives (1), reliable negatives (0) and the rest (-1)."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import LinearSVC
from sklearn.utils._param_validation import HasMethods, Interval

from tpn2._base import UNLABELLED, Matrix, Seed, Wrapper, log_odds, seeded_clone


class GrowingSVM(Wrapper):
    """Train an SVM, add the unlabelled rows it calls negative to the negatives, and repeat.

    Parameters
    ----------
    svm : classifier, default=None
        Any scikit-learn SVM, so any kernel. None means ``LinearSVC()``.
    max_rejected : float in [0, 1], default=1.0
        If the last SVM calls more than this share of the positives negative, the negatives have
        grown into them, and the first SVM is kept instead.
    max_iter : int, default=20
        The most SVMs to train.
    random_state : int, RandomState or None, default=None
        Seeds the SVM, unless it has its own seed.

    Attributes
    ----------
    estimator_ : the SVM that was kept
    n_iter_ : int
        The number of SVMs trained.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "svm": [HasMethods(["fit"]), None],
        "max_rejected": [Interval(Real, 0, 1, closed="both")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        svm: Any = None,
        *,
        max_rejected: float = 1.0,
        max_iter: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.svm = svm
        self.max_rejected = max_rejected
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from `y`: 1 positive, 0 negative, -1 unlabelled."""
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        known = labels != UNLABELLED
        self._set_classes(labels[known & (weight > 0)])
        positive = labels == self.classes_[1]

        svms = []
        for _ in range(self.max_iter):
            svm = seeded_clone(LinearSVC() if self.svm is None else self.svm, self.random_state)
            svms.append(svm.fit(X[known], positive[known], sample_weight=weight[known]))
            rejected = log_odds(svm, X) <= 0
            if not (rejected & ~known & (weight > 0)).any():
                break
            known |= rejected

        overgrown = np.average(rejected[positive], weights=weight[positive]) > self.max_rejected
        self.estimator_ = svms[0] if overgrown else svms[-1]
        self.n_iter_ = len(svms)
        return self
