"""The one discriminative learner that every stage uses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge
from sklearn.utils.sparsefuncs import inplace_column_scale
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from tpn2._base import Floats, Matrix
from tpn2.adaptive._examples import Examples

FAMILIAR = 0.3  # the share of known words from which a margin counts in full
UNSAID_WORDS = 4  # counted as unknown in every message, so that two words never settle a verdict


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


def familiarity(known_words: ArrayLike, words: ArrayLike) -> Floats:
    """1 for a message with enough known words, falling to 0 for one with none.

    `Adaptive` multiplies each margin by this. Its model holds whatever is unlike the user's ham to
    be spam, and would otherwise condemn an empty message or a letter in a new language.
    """
    share = np.asarray(known_words) / (np.asarray(words) + UNSAID_WORDS)
    return np.asarray(np.minimum(share / FAMILIAR, 1) ** 2)
