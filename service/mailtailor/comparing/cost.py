"""Rough run times, to tell minutes from hours before anything is trained."""

from typing import NamedTuple

from mailtailor.comparing.estimators import DEFAULT_SVM, INNER_FOLDS, RFE_STEP, has_svm
from mailtailor.comparing.folds import count_folds
from mailtailor.comparing.plan import Kernel, Plan, Selection

SECONDS_PER_FIT = 0.002
SECONDS_PER_VALUE = 2e-7  # in a linear fit
SECONDS_PER_KERNEL_TERM = 2e-9
SECONDS_PER_DENSITY_TERM = 1e-8
# The work of one training, in plain fits.
FITS = {"pebl": 10, "roc-svm": 10, "biased-svm": 50, "tpn2": 6, "adaptive": 20}
USUAL_FITS = 3
PRIOR_PASSES = 8


class Size(NamedTuple):
    """Of the matrix that a method trains on."""

    rows: int
    columns: int
    values: int  # those that are not zero


def training_seconds(method: str, size: Size, plan: Plan) -> float:
    if "kernel-nb" in method:
        # The cost is in scoring: of the test rows or, to estimate a prior, of all many times over.
        passes = 1 / count_folds(plan, size.rows) if method == "kernel-nb" else PRIOR_PASSES
        return SECONDS_PER_DENSITY_TERM * passes * size.rows * size.values + _fit(size)
    settings = (has_svm(method) and plan.svm_settings) or [DEFAULT_SVM]
    fits = FITS.get(method, USUAL_FITS) * (INNER_FOLDS if len(settings) > 1 else 1)
    return fits * sum(_fit(size, setting.kernel) for setting in settings)


def selection_seconds(size: Size, keep: int, plan: Plan) -> float:
    if plan.selection is None or keep >= size.columns:
        return 0
    if plan.selection is Selection.WRAPPER:
        half_chosen = Size(size.rows, keep // 2, size.values * keep // (2 * size.columns))
        return keep * size.columns * INNER_FOLDS * (_fit(half_chosen) + SECONDS_PER_FIT)
    return _fit(size) / (RFE_STEP if plan.selection is Selection.SVM_RFE else 1)


def _fit(size: Size, kernel: Kernel = Kernel.LINEAR) -> float:
    if kernel is Kernel.LINEAR:
        return SECONDS_PER_FIT + SECONDS_PER_VALUE * size.values
    return SECONDS_PER_FIT + SECONDS_PER_KERNEL_TERM * size.rows * size.values
