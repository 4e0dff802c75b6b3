"""The library's learners by name, and the searches and feature selectors around them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.feature_selection import RFE, SelectKBest, SequentialFeatureSelector, chi2, f_classif
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.validation import has_fit_parameter

from mailtailor.comparing.folds import Mask
from mailtailor.comparing.plan import Kernel, Plan, Selection, SvmSetting
from mailtailor.errors import Invalid
from tpn2 import PEBL, BiasedSVM, KernelNB, PositiveNB, RocchioSVM, SpyEM, pu_f_score

INNER_FOLDS = 3
RFE_STEP = 0.1
DEFAULT_SVM = SvmSetting(Kernel.LINEAR, 1.0)


@dataclass(frozen=True)
class Recipe:
    build: Callable[[Any], Any]  # from an SVM, which a method without one ignores
    supervised: bool = False
    has_svm: bool = False
    params: tuple[str, ...] = ()  # those that the user may set


def _gaussian() -> Any:
    return GaussianNB(var_smoothing=PositiveNB().var_smoothing)


def _balanced(svm: Any) -> Any:
    return svm.set_params(class_weight="balanced")


RECIPES = {
    "nb": Recipe(lambda _: _gaussian(), supervised=True),
    "kernel-nb": Recipe(lambda _: KernelNB(), supervised=True, params=("bandwidth",)),
    "svm": Recipe(lambda svm: svm, supervised=True, has_svm=True),
    "positive-nb": Recipe(lambda _: PositiveNB(), params=("prior",)),
    "positive-kernel-nb": Recipe(
        lambda _: PositiveNB(density="kernel"), params=("prior", "bandwidth")
    ),
    "s-em": Recipe(lambda _: SpyEM(_gaussian()), params=("spy_share", "noise")),
    "pebl": Recipe(lambda svm: PEBL(_balanced(svm)), has_svm=True, params=("min_share",)),
    "roc-svm": Recipe(
        lambda svm: RocchioSVM(_balanced(svm)), has_svm=True, params=("max_rejected",)
    ),
    "biased-svm": Recipe(BiasedSVM, has_svm=True),
}


def has_svm(method: str) -> bool:
    return method in RECIPES and RECIPES[method].has_svm


def train(
    recipe: Recipe, X: Any, y: Mask, plan: Plan, known_negatives: Mask | None = None
) -> tuple[Any, SvmSetting | None]:
    """The fitted learner, and the setting of its SVM. A search sees only these rows and labels."""
    settings = (recipe.has_svm and plan.svm_settings) or [DEFAULT_SVM]
    learners = [_build(recipe, setting, plan) for setting in settings]
    pipeline = Pipeline([("learner", learners[0])])
    takes_negatives = has_fit_parameter(learners[0], "known_negatives")
    known = {"learner__known_negatives": known_negatives} if takes_negatives else {}
    if len(learners) == 1:
        return pipeline.fit(X, y, **known), settings[0] if recipe.has_svm else None
    search = GridSearchCV(
        pipeline,
        {"learner": learners},
        scoring="roc_auc" if recipe.supervised else make_scorer(pu_f_score),
        cv=_inner_folds(y, plan, "Searching the kernel and C"),
        error_score="raise",
    ).fit(X, y, **known)
    return search.best_estimator_, settings[search.best_index_]


def margins_of(learner: Any, X: Any) -> Any:
    """Above 0 for the positive class."""
    if hasattr(learner, "decision_function"):
        return learner.decision_function(X)
    return np.diff(learner.predict_log_proba(X)).ravel()


def select_features(X: Any, y: Mask, keep: int, plan: Plan) -> Mask:
    """The columns that the plan's selection keeps."""
    if plan.selection is None or keep >= X.shape[1]:
        return np.ones(X.shape[1], bool)
    svm = _balanced(_svm(DEFAULT_SVM))
    match plan.selection:
        case Selection.FILTER:
            selector = SelectKBest(chi2 if issparse(X) else f_classif, k=keep)
        case Selection.WRAPPER:
            folds = _inner_folds(y, plan, "The wrapper")
            selector = SequentialFeatureSelector(
                svm, n_features_to_select=keep, scoring="roc_auc", cv=folds
            )
        case Selection.SVM_RFE:
            selector = RFE(svm, n_features_to_select=keep, step=RFE_STEP)
    return np.asarray(selector.fit(X, y).get_support())


def _build(recipe: Recipe, setting: SvmSetting, plan: Plan) -> Any:
    learner = recipe.build(_svm(setting))
    params = {name: _value(text) for name, text in plan.params.items() if name in recipe.params}
    if "random_state" in learner.get_params():
        params["random_state"] = plan.seed
    return learner.set_params(**params)


def _svm(setting: SvmSetting) -> Any:
    if setting.kernel is Kernel.LINEAR:
        return LinearSVC(C=setting.C, dual=False)
    # Without the constant, a polynomial kernel would lack all terms of lower degree.
    return SVC(kernel=setting.kernel.value, C=setting.C, coef0=int(setting.kernel is Kernel.POLY))


def _value(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text


def _inner_folds(y: Mask, plan: Plan, purpose: str) -> Any:
    if (fewest := min(y.sum(), (~y).sum())) < INNER_FOLDS:
        raise Invalid(
            f"{purpose} needs {INNER_FOLDS} labelled rows of a class in each fold, and one has "
            f"{fewest}. Give more rows, or raise --labelled."
        )
    return StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=plan.seed)
