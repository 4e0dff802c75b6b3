"""Thresholds for methods that bring none of their own."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from mailtailor.scoring.linear import Linear
from mailtailor.scoring.model import LinearModel, Thresholds

MOST_FEATURES = 45_000  # keeps a stored model under 500 KB
SVM_LOSSES = np.array([0.0001, 0.001, 0.005, 0.01, 0.05, 0.2])
# An SVM's training spam lies at +1, so these ask for more the less ham may be lost. They are set
# for ham from another source than the corpora, which scores far higher than held-out public ham.
SVM_MARGINS = np.array([1.5, 1.15, 0.9, 0.75, 0.35, 0.0])


def with_fixed_thresholds(
    columns: NDArray[np.int64],
    weights: ArrayLike,
    intercept: ArrayLike,
    scales: ArrayLike = 1.0,
    unknown_scale: float = 1.0,
) -> LinearModel:
    linear = Linear(
        features=columns,
        weights=np.ravel(weights).astype(np.float32),
        scales=np.broadcast_to(scales, columns.shape).astype(np.float32),
        intercept=float(np.ravel(intercept)[0]),
        unknown_scale=unknown_scale,
    )
    return LinearModel(linear.pruned(MOST_FEATURES), Thresholds(0, SVM_LOSSES, SVM_MARGINS))


def from_log_ratios(
    columns: NDArray[np.int64], ratios: ArrayLike, spam: csr_array, typical_spam: float
) -> LinearModel:
    """Naive Bayes on an SVM's scale: the median row of `spam` gets the margin `typical_spam`.

    Its own log odds run into the hundreds, and say little of the chance of an error.
    """
    weights = np.ravel(ratios)
    median = np.median(spam @ weights / np.sqrt(np.maximum(spam.sum(axis=1), 1)))
    return with_fixed_thresholds(columns, weights * typical_spam / (abs(median) or 1), 0.0)
