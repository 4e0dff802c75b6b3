"""The base model. It serves users who have no model, and every adapted model builds on it."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.embeddings import Embeddings
from mailtailor.features.matrix import presence, union
from mailtailor.scoring.linear import Linear
from mailtailor.scoring.model import LinearModel, Thresholds
from mailtailor.scoring.model_format import rounded
from mailtailor.training.methods.inputs import Background, Learned, Mailbox, Progress, Public
from mailtailor.training.methods.params import NoParams
from tpn2 import adaptive


def learn_base(background: Background, _: Mailbox, __: NoParams, progress: Progress) -> Learned:
    progress("base", 0)
    return Learned(base_model(background.public))


@lru_cache(maxsize=1)
def base_model(public: Public) -> LinearModel:
    columns, vectors = public.columns, None
    if public.is_mail:
        embeddings = Embeddings.shipped()
        columns = union(columns, embeddings.features)
        vectors = embeddings.vectors(columns)
    X = presence(public.bags, columns)
    fitted = adaptive.fit_base(X, public.labels, embeddings=vectors, parameters=public.parameters)
    thresholds = Thresholds(
        0, adaptive.HAM_LOSSES, adaptive.base_thresholds(fitted, public.parameters)
    )
    return LinearModel(by_feature(fitted, columns), thresholds, is_base=True)


def by_feature(fitted: adaptive.Linear, columns: NDArray[np.int64]) -> Linear:
    """A model of a matrix's columns, as it is stored."""
    used = fitted.scale > 0
    weights, scales = rounded(fitted.coef[used]), rounded(fitted.scale[used])
    return Linear(columns[used], weights, scales, fitted.intercept, padding=fitted.padding)


def by_column(linear: Linear, columns: NDArray[np.int64]) -> adaptive.Linear:
    weights, scales = linear.look_up(columns)
    return adaptive.Linear(scales, weights.astype(float), linear.intercept, linear.padding)
