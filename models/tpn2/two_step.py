"""Learners that find reliable negatives first, and then learn from them."""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import get_tags
from sklearn.utils.validation import check_consistent_length

from tpn2._base import (
    UNLABELLED,
    LogOddsMixin,
    Matrix,
    Seed,
    Wrapper,
    inherit_input_tags,
    seeded_clone,
)
from tpn2.first_steps import FirstStep, OneDNF, Rocchio, Spies
from tpn2.second_steps import EM, GrowingSVM


class BaseTwoStep(Wrapper, metaclass=ABCMeta):
    """A subclass names its two steps.

    After `fit`, `negatives_` masks the reliable negatives and `estimator_` is the second step.
    """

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
        # scikit-learn's own semi-supervised classifiers take no weights.
        weights = {} if sample_weight is None else {"sample_weight": weight}
        self.estimator_ = second.fit(X, sides, **weights)
        if UNLABELLED in self.estimator_.classes_:
            raise ValueError(
                f"The second step, {type(second).__name__}, takes -1 for a class and not for "
                "unlabelled. Wrap it in GrowingSVM or EM."
            )
        return self

    @property
    def n_iter_(self) -> int:
        """The number of rounds that the second step took."""
        return int(self.estimator_.n_iter_)

    def __sklearn_tags__(self) -> Any:
        first, second = self._steps()
        tags = inherit_input_tags(super().__sklearn_tags__(), first, second)
        tags.classifier_tags.poor_score = get_tags(second).classifier_tags.poor_score
        return tags


class TwoStep(BaseTwoStep):
    """Any first step with any second step.

    Parameters
    ----------
    first : `OneDNF`, `Rocchio`, `Spies` or another `FirstStep`
    second : `GrowingSVM`, `EM` or another semi-supervised classifier
        Its `fit` gets 1 for positives, 0 for reliable negatives and -1 for the rest.
    random_state : int, RandomState or None, default=None
        Seeds the steps that have no seed of their own.

    Examples
    --------
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> TwoStep(Rocchio(), EM()).fit(X, [1, 1, 0, 0, 0, 0]).negatives_.tolist()
    [False, False, False, True, True, True]
    """

    def __init__(self, first: FirstStep, second: Any, *, random_state: Seed = None) -> None:
        self.first = first
        self.second = second
        self.random_state = random_state

    def _steps(self) -> tuple[FirstStep, Any]:
        if not isinstance(self.first, FirstStep):
            raise TypeError(f"first must be a FirstStep, such as Rocchio(), not {self.first!r}.")
        return self.first, self.second


class PEBL(BaseTwoStep):
    """Positive example based learning: `OneDNF`, then `GrowingSVM`.

    Parameters
    ----------
    svm : classifier, default=None
        Any scikit-learn SVM, so any kernel. None means a `LinearSVC` with balanced class
        weights, which gives `coef_` and `intercept_`.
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


class RocchioSVM(BaseTwoStep):
    """`Rocchio`, then a `GrowingSVM` that falls back on its first SVM. It suits tf-idf rows.

    Parameters
    ----------
    svm : classifier, default=None
        Any scikit-learn SVM, so any kernel. None means a `LinearSVC` with balanced class
        weights, which gives `coef_` and `intercept_`.
    max_rejected : float in [0, 1], default=0.05
        The first SVM is kept if the last calls more than this share of the positives negative.
    max_iter : int, default=20
        The most SVMs to train.
    random_state : int, RandomState or None, default=None

    Examples
    --------
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]]
    >>> RocchioSVM().fit(X, [1, 1, 0, 0, 0, 0]).predict(X).tolist()
    [1, 1, 1, 0, 0, 0]
    """

    def __init__(
        self,
        svm: Any = None,
        *,
        max_rejected: float = 0.05,
        max_iter: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.svm = svm
        self.max_rejected = max_rejected
        self.max_iter = max_iter
        self.random_state = random_state

    def _steps(self) -> tuple[FirstStep, Any]:
        growing = GrowingSVM(self.svm, max_rejected=self.max_rejected, max_iter=self.max_iter)
        return Rocchio(), growing


class SpyEM(LogOddsMixin, BaseTwoStep):
    """`Spies`, then `EM`.

    With the default estimator, give it word presence (0 or 1) or counts. Rows scaled to length 1
    don't suit it: smoothing adds 1 to each word and drowns their small values.

    Parameters
    ----------
    estimator : classifier, default=None
        A probabilistic classifier that takes sample weights, such as `GaussianNB` for numeric
        features. None means multinomial naive Bayes, which gives `coef_` and `intercept_`.
    spy_share : float in (0, 1), default=0.15
        The share of the positives to plant as spies.
    noise : float in [0, 1), default=0.05
        The share of the spies that may score among the negatives.
    max_iter : int, default=10
        The most classifiers that EM trains.
    random_state : int, RandomState or None, default=None

    Examples
    --------
    >>> X = [[3, 0], [3, 0], [3, 0], [0, 3], [0, 3], [0, 3]]
    >>> SpyEM(random_state=0).fit(X, [1, 1, 0, 0, 0, 0]).predict(X).tolist()
    [1, 1, 1, 0, 0, 0]
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        spy_share: float = 0.15,
        noise: float = 0.05,
        max_iter: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.spy_share = spy_share
        self.noise = noise
        self.max_iter = max_iter
        self.random_state = random_state

    def _steps(self) -> tuple[FirstStep, Any]:
        spies = Spies(self.estimator, spy_share=self.spy_share, noise=self.noise)
        return spies, EM(self.estimator, max_iter=self.max_iter)
