"""Thresholds for methods that bring none of their own."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mailtailor.filtering.learning.model import LinearModel

HAM_LOSSES = np.array([0.0001, 0.001, 0.005, 0.01, 0.05, 0.2])
# An SVM's training spam lies at +1, so these ask for more the less ham may be lost.
SVM_MARGINS = np.array([1.5, 1.1, 0.8, 0.65, 0.3, 0.0])


def with_fixed_thresholds(
    columns: NDArray[np.int64],
    weights: ArrayLike,
    intercept: ArrayLike,
    scales: ArrayLike = 1.0,
    unknown_scale: float = 1.0,
) -> LinearModel:
    return LinearModel(
        features=columns,
        weights=np.ravel(weights).astype(np.float32),
        scales=np.broadcast_to(scales, columns.shape).astype(np.float32),
        unknown_scale=unknown_scale,
        intercept=float(np.ravel(intercept)[0]),
        ham_below=0.0,
        ham_losses=HAM_LOSSES,
        ham_margins=SVM_MARGINS,
    ).pruned()
