"""Judging a classifier when there are no negative examples."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length, column_or_1d

from tpn2._base import check_weights


def pu_f_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Hashable = 1,
    sample_weight: ArrayLike | None = None,
) -> float:
    """r^2 / Pr[f(X) = 1], where r is the recall on the labelled positives.

    It equals precision times recall over the share of positives, so it orders classifiers much
    as the F score does. It is 0 for calling nothing positive, 1 for calling everything positive,
    and can exceed 1. Measure it on rows that were held out of training.

    Examples
    --------
    >>> pu_f_score([1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0])
    2.0
    """
    check_consistent_length(y_true, y_pred)
    positive = column_or_1d(y_true) == pos_label
    called = column_or_1d(y_pred) == pos_label
    weight = check_weights(sample_weight, len(called))
    if not weight[positive].any():
        raise ValueError(f"pu_f_score needs a positive row, but y_true has no {pos_label!r}.")
    recall = np.average(called[positive], weights=weight[positive])
    return float(recall**2 / np.average(called, weights=weight)) if recall else 0.0
