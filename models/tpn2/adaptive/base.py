"""The base model: what labelled public mail alone says of a message."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from tpn2._base import Floats, Matrix
from tpn2.adaptive._examples import Examples, idf
from tpn2.adaptive.linear import Linear, fit_linear
from tpn2.adaptive.parameters import DEFAULTS, Parameters


def fit_base(
    X: Matrix,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    embeddings: NDArray[np.float32] | None = None,
    parameters: Parameters = DEFAULTS,
) -> Linear:
    """Learn from `y`: 1 spam, 0 ham. To fit many users, do it once and pass it to `Adaptive.fit`.

    `embeddings`, of shape (n_features, n_dimensions), gives each word's meaning as a row of about
    unit length, or of zeros. A word that has one gets a weight even if no row of `X` holds it.
    """
    spam = np.asarray(y) == 1
    weight = np.ones(len(spam)) if sample_weight is None else np.asarray(sample_weight, float)
    public = Examples(csr_array(X, dtype=float), spam, weight).balanced()
    rarity = idf(public.X, keep=False if embeddings is None else np.asarray(embeddings.any(axis=1)))
    model = fit_evidence(public, public.signs, rarity, parameters, embeddings=embeddings)
    # A positive intercept says only that the public ham is narrow, and would condemn all other ham.
    return replace(model, intercept=min(model.intercept, 0))


def fit_evidence(
    rows: Examples,
    targets: Floats,
    rarity: Floats,
    p: Parameters,
    *,
    intercept: bool = True,
    embeddings: NDArray[np.float32] | None = None,
) -> Linear:
    """The regression of both the base model and a user's correction to it."""
    ratio = rows.log_count_ratio()
    scale = rarity * np.sqrt(np.abs(ratio) + p.ratio_floor)
    scale *= np.where(ratio > 0, p.spam_word_scale, 1)
    return fit_linear(
        rows.X,
        targets,
        rows.weight,
        scale,
        alpha=p.evidence_alpha,
        padding=p.padding,
        intercept=intercept,
        embeddings=embeddings,
        embedding_weight=p.embedding_weight,
    )
