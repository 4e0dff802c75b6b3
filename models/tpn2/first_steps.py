"""First steps: find the unlabelled rows that are reliably negative."""

from abc import ABCMeta, abstractmethod
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import Interval

from tpn2._base import Floats, Mask, Matrix, weighted_quantile


class FirstStep(BaseEstimator, metaclass=ABCMeta):
    """A subclass scores rows by how positive they look, and says where negatives end."""

    @abstractmethod
    def find_negatives(self, X: Matrix, positive: Mask, weight: Floats) -> Mask:
        """A mask of the reliable negatives: at least one row, and none of the positives."""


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


def _mean(X: Matrix, weight: Floats) -> Floats:
    return np.asarray(weight @ X / weight.sum())
