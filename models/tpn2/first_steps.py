"""First steps: find the unlabelled rows that are reliably negative."""

from abc import ABCMeta, abstractmethod
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval

from tpn2._base import (
    Floats,
    Mask,
    Matrix,
    Seed,
    inherit_input_tags,
    log_odds,
    seeded_clone,
    weighted_quantile,
)
from tpn2.multinomial import or_multinomial


class FirstStep(BaseEstimator, metaclass=ABCMeta):
    """Subclass this, with `find_negatives`, for a first step of your own."""

    @abstractmethod
    def find_negatives(self, X: Matrix, positive: Mask, weight: Floats) -> Mask:
        """A mask of the reliable negatives: at least one row, and none of the positives."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class OneDNF(FirstStep):
    """Negatives are the unlabelled rows that have no positive feature.

    A row has a feature where its value is above 0. A feature is positive if a larger share of
    the positives than of the unlabelled rows has it.

    Parameters
    ----------
    min_share : float in [0, 1], default=0.25
        Nearly every long document has some positive word. If the strict rule finds less than
        this share of the unlabelled rows, those with the lowest share of positive features are
        taken instead.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "min_share": [Interval(Real, 0, 1, closed="both")]
    }

    def __init__(self, min_share: float = 0.25) -> None:
        self.min_share = min_share

    def find_negatives(self, X: Matrix, positive: Mask, weight: Floats) -> Mask:
        self._validate_params()
        has = (X > 0).astype(np.float64)
        is_positive = _mean(has, weight * positive) > _mean(has, weight * ~positive)
        share = has @ is_positive / np.maximum(has @ np.ones(X.shape[1]), 1)
        limit = weighted_quantile(share[~positive], self.min_share, weight[~positive])
        return np.asarray(~positive & (share <= limit))


class Rocchio(FirstStep):
    """Negatives are the unlabelled rows nearer, by cosine, to U's prototype than to P's.

    A prototype is ``own * mean(its rows) - other * mean(the other rows)``, over rows scaled to
    length 1. It suits tf-idf.

    Parameters
    ----------
    own : float, default=16.0
    other : float, default=4.0
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "own": [Interval(Real, 0, None, closed="neither")],
        "other": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(self, own: float = 16.0, other: float = 4.0) -> None:
        self.own = own
        self.other = other

    def find_negatives(self, X: Matrix, positive: Mask, weight: Floats) -> Mask:
        self._validate_params()
        X = normalize(X)
        means = np.array([_mean(X, weight * positive), _mean(X, weight * ~positive)])
        of_p, of_u = normalize(self.own * means - self.other * means[::-1])
        return _below(0, X @ (of_p - of_u), positive, weight)


class Spies(FirstStep):
    """Negatives are the unlabelled rows that score below nearly all spies.

    Spies are positives planted in U. They show how U's hidden positives score when a classifier
    is trained on the remaining positives against U.

    Parameters
    ----------
    estimator : classifier, default=None
        None means multinomial naive Bayes.
    spy_share : float in (0, 1), default=0.15
        The share of the positives to plant.
    noise : float in [0, 1), default=0.05
        The share of the spies that may score among the negatives.
    random_state : int, RandomState or None, default=None
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "estimator": [HasMethods(["fit"]), None],
        "spy_share": [Interval(Real, 0, 1, closed="neither")],
        "noise": [Interval(Real, 0, 1, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        spy_share: float = 0.15,
        noise: float = 0.05,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.spy_share = spy_share
        self.noise = noise
        self.random_state = random_state

    def find_negatives(self, X: Matrix, positive: Mask, weight: Floats) -> Mask:
        self._validate_params()
        rows = np.flatnonzero(positive & (weight > 0))
        rows = check_random_state(self.random_state).permutation(rows)
        spies = rows[: max(1, int(self.spy_share * len(rows)))]
        remaining = positive.copy()
        remaining[spies] = len(rows) == 1  # a lone positive has to play both parts
        model = seeded_clone(or_multinomial(self.estimator), self.random_state)
        scores = log_odds(model.fit(X, remaining, sample_weight=weight), X)
        limit = weighted_quantile(scores[spies], self.noise, weight[spies])
        return _below(limit, scores, positive, weight)

    def __sklearn_tags__(self) -> Any:
        return inherit_input_tags(super().__sklearn_tags__(), or_multinomial(self.estimator))


def _below(limit: float, scores: Floats, positive: Mask, weight: Floats) -> Mask:
    """The unlabelled rows that score below `limit` or, if there are none, the lowest."""
    lowest = scores[~positive & (weight > 0)].min()
    return np.asarray(~positive & ((scores < limit) | (scores <= lowest)))


def _mean(X: Matrix, weight: Floats) -> Floats:
    return np.asarray(weight @ X / weight.sum())
