"""Second steps: learn from positives (1), reliable negatives (0) and the rest (-1)."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.utils._param_validation import HasMethods, Interval

from tpn2._base import (
    UNLABELLED,
    Floats,
    LogOddsMixin,
    Mask,
    Matrix,
    Seed,
    Wrapper,
    inherit_input_tags,
    log_odds,
    seeded_clone,
)
from tpn2._linear_svm import linear_svm
from tpn2.multinomial import or_multinomial


class GrowingSVM(Wrapper):
    """Train an SVM, add the unlabelled rows it calls negative to the negatives, and repeat.

    Parameters
    ----------
    svm : classifier, default=None
        Any scikit-learn SVM, so any kernel. None means a `LinearSVC` with balanced class
        weights: unbalanced, the negatives soon outweigh a few positives and swallow the rest.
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

        template = linear_svm(X, class_weight="balanced") if self.svm is None else self.svm
        svms = []
        for _ in range(self.max_iter):
            svm = seeded_clone(template, self.random_state)
            svms.append(svm.fit(X[known], positive[known], sample_weight=weight[known]))
            rejected = log_odds(svm, X) <= 0
            if not (rejected & ~known & (weight > 0)).any():
                break
            known |= rejected

        overgrown = np.average(rejected[positive], weights=weight[positive]) > self.max_rejected
        self.estimator_ = svms[0] if overgrown else svms[-1]
        self.n_iter_ = len(svms)
        return self


class EM(LogOddsMixin, Wrapper):
    """Expectation maximisation: count each unlabelled row in both classes by its probability.

    EM drifts when the classes are not the clusters that the model prefers. So it keeps the last
    classifier before the error rises, which without negatives is, up to a constant::

        Pr[f = 1 on U] + 2 Pr[f = 0 on P] Pr[y = 1 on U]

    The previous classifier's share of positives in U stands in for the last factor.

    Parameters
    ----------
    estimator : classifier, default=None
        A probabilistic classifier that takes sample weights. None means multinomial naive Bayes.
    max_iter : int, default=10
        The most classifiers to train.
    random_state : int, RandomState or None, default=None
        Seeds the estimator, unless it has its own seed.

    Attributes
    ----------
    estimator_ : the classifier that was kept
    n_iter_ : int
        The number of classifiers trained.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "estimator": [HasMethods(["fit", "predict_proba"]), None],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self, estimator: Any = None, *, max_iter: int = 10, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from `y`: 1 positive, 0 negative, -1 unlabelled."""
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        known = labels != UNLABELLED
        self._set_classes(labels[known & (weight > 0)])
        positive = labels == self.classes_[1]

        self.estimator_ = self._maximise(X, positive.astype(np.float64), weight * known)
        self.n_iter_ = 1
        scores = log_odds(self.estimator_, X)
        while self.n_iter_ < self.max_iter and not known.all():
            candidate = self._maximise(X, np.where(known, positive, expit(scores)), weight)
            self.n_iter_ += 1
            previous, scores = scores, log_odds(candidate, X)
            if _error_rises(previous > 0, scores > 0, positive, weight):
                break
            self.estimator_ = candidate
        return self

    def _maximise(self, X: Matrix, probability: Floats, weight: Floats) -> Any:
        parts = np.array([1 - probability, probability]) * weight
        sides, rows = np.nonzero(parts)
        model = seeded_clone(or_multinomial(self.estimator), self.random_state)
        return model.fit(X[rows], sides, sample_weight=parts[sides, rows])

    def __sklearn_tags__(self) -> Any:
        tags = inherit_input_tags(super().__sklearn_tags__(), or_multinomial(self.estimator))
        tags.classifier_tags.poor_score = self.estimator is None  # blobs are not word counts
        return tags


def _error_rises(before: Mask, after: Mask, positive: Mask, weight: Floats) -> bool:
    change = after.astype(int) - before
    prior = np.average(before, weights=weight * ~positive)
    more_in_u = np.average(change, weights=weight * ~positive)
    more_in_p = np.average(change, weights=weight * positive)
    return bool(more_in_u - 2 * more_in_p * prior > 0)
