"""Naive Bayes on word counts, learnt from positive and unlabelled documents."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.validation import check_non_negative

from tpn2._base import Floats, Mask, Matrix, Seed
from tpn2._positive_bayes import BasePositiveNB
from tpn2.priors import Prior


class PositiveMultinomialNB(BasePositiveNB):
    """Multinomial naive Bayes without negative examples.

    The unlabelled documents U mix both classes, p(w) = pi p(w|1) + (1 - pi) p(w|0), so the
    negative class is what remains of U once the positives' expected counts are taken away::

        p(w|1) = (alpha + N(w,P)) / (alpha |V| + N(P))
        R(w)   = max(0, N(w,U) - pi p(w|1) N(U)), rescaled to sum to (1 - pi) N(U)
        p(w|0) = (alpha + R(w)) / (alpha |V| + (1 - pi) N(U))

    V holds only the words seen in training, so empty columns change no score.

    Parameters
    ----------
    prior : float in (0, 1) or {"naive", "iterative", "search", "combined"}, default="iterative"
        pi, the share of positives among the unlabelled rows, or a way to estimate it.
    alpha : float, default=0.1
        The count added to every word. Laplace's 1 drowns a small P in a large vocabulary, so
        that little is called positive and estimates of the prior fall far too low.
    forgetting : float in [0, 1), default=0.0
        The share of all earlier counts that each `partial_fit` discards.
    random_state : int, RandomState or None, default=None
        Seeds the folds on which a prior is searched.

    Attributes
    ----------
    prior_ : float
    feature_count_ : ndarray of shape (2, n_features)
        N(w,U) and N(w,P).
    coef_, intercept_ : ndarray of shapes (1, n_features) and (1,)
        The log-odds of the positive class are ``X @ coef_[0] + intercept_``.

    Examples
    --------
    >>> X = [[3, 0], [2, 0], [2, 0], [0, 2], [0, 3], [1, 3]]
    >>> PositiveMultinomialNB(prior=0.25).fit(X, [1, 1, 0, 0, 0, 0]).predict(X).tolist()
    [1, 1, 1, 0, 0, 0]
    """

    def __init__(
        self,
        prior: Prior = "iterative",
        *,
        alpha: float = 0.1,
        forgetting: float = 0.0,
        random_state: Seed = None,
    ) -> None:
        self.prior = prior
        self.alpha = alpha
        self.forgetting = forgetting
        self.random_state = random_state

    def _start(self) -> None:
        self.feature_count_ = np.zeros((2, self.n_features_in_))

    def _count(self, X: Matrix, positive: Mask, weight: Floats) -> None:
        check_non_negative(X, type(self).__name__)
        self.feature_count_ *= 1 - self.forgetting
        self.feature_count_ += safe_sparse_dot(np.array([~positive, positive]) * weight, X)

    def _subtract(self, prior: float) -> None:
        seen = self.feature_count_.any(axis=0)
        unlabelled, positive = self.feature_count_[:, seen]
        log_positive, log_negative = subtract_counts(positive, unlabelled, prior, self.alpha)
        self.coef_ = np.zeros((1, self.n_features_in_))
        self.coef_[0, seen] = log_positive - log_negative

    def _log_ratio(self, X: Matrix) -> Floats:
        return np.asarray(X @ self.coef_[0])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' blobs are not word counts
        return tags


def subtract_counts(
    positive: Floats, unlabelled: Floats, prior: float, alpha: float
) -> tuple[Floats, Floats]:
    """log p(w|1) and log p(w|0), from how often each outcome w occurs in P and in U."""
    given_positive = _smooth(positive, alpha)
    remainder = np.maximum(0, unlabelled - prior * given_positive * unlabelled.sum())
    if remainder.any():
        remainder *= (1 - prior) * unlabelled.sum() / remainder.sum()
    return np.log(given_positive), np.log(_smooth(remainder, alpha))


def _smooth(counts: Floats, alpha: float) -> Floats:
    return (counts + alpha) / float((counts + alpha).sum())


class SeenWordsNB(MultinomialNB):
    """Supervised multinomial naive Bayes in which words unseen in training change no score."""

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        super().fit(X, y, sample_weight)
        seen = self.feature_count_.any(axis=0)
        self.feature_log_prob_ = np.zeros_like(self.feature_count_)
        for row, counts in zip(self.feature_log_prob_, self.feature_count_, strict=True):
            row[seen] = np.log(_smooth(counts[seen], self.alpha))
        self.coef_ = np.diff(self.feature_log_prob_, axis=0)
        self.intercept_ = np.diff(self.class_log_prior_)
        return self

    def decision_function(self, X: Matrix) -> Floats:
        return np.asarray(X @ self.coef_[0] + self.intercept_)


def or_multinomial(estimator: Any) -> Any:
    return SeenWordsNB() if estimator is None else estimator
