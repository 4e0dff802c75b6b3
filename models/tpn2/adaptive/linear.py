"""The one discriminative learner that every stage uses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import Ridge

from tpn2._base import Floats, Matrix


@dataclass(frozen=True)
class Linear:
    """margin = coef . unit_rows(x, scale, padding) + intercept"""

    scale: Floats
    coef: Floats
    intercept: float
    padding: float = 0

    def margins(self, X: Matrix) -> Floats:
        Z = unit_rows(X, self.scale, self.padding)
        return np.asarray(Z @ self.coef + self.intercept)

    def shifted(self, by: float) -> Self:
        return replace(self, intercept=self.intercept + by)


def unit_rows(X: Matrix, scale: Floats, padding: float = 0) -> Matrix:
    """Each row z = x * scale, divided by sqrt(|z|^2 + padding)."""
    Z = csr_array((X.data**2.0, X.indices.copy(), X.indptr.copy()), shape=X.shape)
    lengths = np.sqrt(Z @ scale**2 + padding)
    Z.data = X.data * scale[X.indices] / np.maximum(lengths, 1e-30).repeat(np.diff(X.indptr))
    Z.eliminate_zeros()
    return Z


def fit_linear(
    X: Matrix,
    targets: Floats,
    weight: Floats,
    scale: Floats,
    *,
    alpha: float = 1.0,
    padding: float = 0,
    intercept: bool = True,
    embeddings: NDArray[np.float32] | None = None,
    embedding_weight: float = 1.0,
) -> Linear:
    """Ridge regression. Unlike an SVM it lets every row count, so no few rows hold the boundary.

    With `embeddings`, a word's weight is its own plus a linear function of its embedding, so words
    of like meaning share what is learnt.
    """
    rows, words = weight > 0, X.shape[1]
    Z = unit_rows(X if rows.all() else X[rows], scale, padding)
    Z.data = Z.data.astype(np.float32)  # the solver's time goes to reading memory
    if embeddings is not None:
        meanings = embedding_weight * (Z @ embeddings)
        Z = hstack([Z, csr_array(meanings)], format="csr")
    ridge = Ridge(alpha, fit_intercept=intercept, solver="sparse_cg", tol=0.01, copy_X=False)
    coef = ridge.fit(Z, targets[rows], weight[rows]).coef_
    if embeddings is not None:
        coef = coef[:words] + embedding_weight * (embeddings @ coef[words:])
    return Linear(scale, np.where(scale > 0, coef, np.float64(0)), float(ridge.intercept_), padding)
