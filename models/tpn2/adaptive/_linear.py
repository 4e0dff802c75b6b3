"""The one discriminative learner that every stage uses."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils.sparsefuncs import inplace_column_scale
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from tpn2._base import Floats, Matrix
from tpn2.adaptive._examples import Examples


@dataclass(frozen=True)
class Linear:
    scale: Floats
    coef: Floats
    intercept: float

    def margins(self, X: Matrix) -> Floats:
        return np.asarray(unit_rows(X, self.scale) @ self.coef + self.intercept)


def unit_rows(X: Matrix, scale: Floats) -> Matrix:
    X = X.copy()
    inplace_column_scale(X, scale)
    inplace_csr_row_normalize_l2(X)
    return X


def fit_linear(examples: Examples, scale: Floats, alpha: float) -> Linear:
    """Least squares on ham = -1, spam = +1.

    Unlike an SVM it lets every row count, so that a few wrong guesses cannot hold the boundary.
    """
    ridge = Ridge(alpha, solver="sparse_cg", tol=0.01, copy_X=False)
    ridge.fit(unit_rows(examples.X, scale), 2.0 * examples.spam - 1, examples.weight)
    return Linear(scale, ridge.coef_, float(ridge.intercept_))
