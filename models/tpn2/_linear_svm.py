"""The SVM of the learners that are given none."""

from typing import Any

from sklearn.svm import LinearSVC

from tpn2._base import Matrix

MANY_FEATURES = 1000
GREATEST_DUAL_COST = 1.0
DUAL_TOLERANCE = 0.01
DUAL_PASSES = 20_000  # over the few rows that are not yet settled, so most are short


def linear_svm(
    X: Matrix, *, cost: float = 1.0, dual_tolerance: float = DUAL_TOLERANCE, **options: Any
) -> Any:
    """A `LinearSVC` with the solver that suits `X`, where the cheapest error will cost `cost`.

    The primal solver is quick and exact on few features, but takes hundreds of Newton steps on
    words. There the dual one is tens of times faster, unless the cost is high and equal rows
    stand on both sides.
    """
    if X.shape[1] < MANY_FEATURES or cost > GREATEST_DUAL_COST:
        return LinearSVC(dual=False, **options)
    # Its order of rows is random. A fixed one keeps results as repeatable as the primal solver's.
    return LinearSVC(dual=True, tol=dual_tolerance, max_iter=DUAL_PASSES, random_state=0, **options)
