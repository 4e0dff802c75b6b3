"""Positive-unlabelled learners as methods: known spam against the user's mailbox.

Known ham joins the unlabelled, or whatever marks public mail as public would be learnt as spam.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from mailtailor.features.matrix import presence, vocabulary
from mailtailor.training.methods.inputs import (
    HAM,
    MAILBOX_WORDS,
    SPAM,
    Background,
    Learned,
    Mailbox,
    Progress,
)
from mailtailor.training.methods.params import NoParams
from mailtailor.training.methods.thresholds import from_log_ratios, with_fixed_thresholds
from tpn2 import BiasedSVM, RocchioSVM, SpyEM


class SpyEMParams(NoParams):
    spy_share: float = Field(SpyEM().spy_share, gt=0, lt=1, description="Spam planted as spies.")
    noise: float = Field(
        SpyEM().noise, ge=0, lt=1, description="Share of the spies that may pass for ham."
    )
    max_iter: int = Field(SpyEM().max_iter, ge=1, le=100, description="Most rounds of EM.")


class RocchioSVMParams(NoParams):
    max_rejected: float = Field(
        RocchioSVM().max_rejected,
        ge=0,
        le=1,
        description="The first SVM is kept if the last rejects more than this share of the spam.",
    )
    max_iter: int = Field(RocchioSVM().max_iter, ge=1, le=100, description="Most SVMs to train.")


class BiasedSVMParams(NoParams):
    C_positive: float | None = Field(
        None, ge=1e-4, le=1e4, description="Cost of an error on spam. Searched if not given."
    )
    C_unlabelled: float | None = Field(
        None, ge=1e-4, le=1e4, description="Cost of an error on the rest. Searched if not given."
    )


def learn_spy_em(
    background: Background, mailbox: Mailbox, params: SpyEMParams, progress: Progress
) -> Learned:
    X, labels, columns = _rows(background, mailbox)
    progress("s-em", 0.1)
    learner = SpyEM(**params.model_dump(), random_state=0)
    learner.fit(X, labels == SPAM, known_negatives=labels == HAM)
    # It has learnt from this user's ham, which stays under a quarter of the known spam's margin.
    return Learned(from_log_ratios(columns, learner.coef_, X[labels == SPAM], typical_spam=3.6))


def learn_rocchio_svm(
    background: Background, mailbox: Mailbox, params: RocchioSVMParams, progress: Progress
) -> Learned:
    X, labels, columns = _rows(background, mailbox)
    progress("roc-svm", 0.1)
    learner = RocchioSVM(**params.model_dump(), random_state=0)
    return _on_tfidf(learner, X, labels, columns, known_negatives=labels == HAM)


def learn_biased_svm(
    background: Background, mailbox: Mailbox, params: BiasedSVMParams, progress: Progress
) -> Learned:
    X, labels, columns = _rows(background, mailbox)
    progress("biased-svm", 0.1)
    return _on_tfidf(BiasedSVM(**params.model_dump(), random_state=0), X, labels, columns)


def _rows(
    background: Background, mailbox: Mailbox
) -> tuple[csr_array, NDArray[np.int8], NDArray[np.int64]]:
    bags = [*background.public.bags, *mailbox.bags]
    columns = np.union1d(background.public.columns, vocabulary(mailbox.bags, MAILBOX_WORDS))
    return presence(bags, columns), np.append(background.public.labels, mailbox.labels), columns


def _on_tfidf(
    learner: Any, X: csr_array, labels: NDArray[np.int8], columns: NDArray[np.int64], **known: Any
) -> Learned:
    tfidf = TfidfTransformer()
    learner.fit(tfidf.fit_transform(X), labels == SPAM, **known)
    model = with_fixed_thresholds(
        columns, learner.coef_, learner.intercept_, tfidf.idf_, unknown_scale=0.0
    )
    return Learned(model)
