"""What the estimators share: types, input checks and the handling of inner estimators."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse, safely_cast_index_arrays
from scipy.special import log_expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import check_array, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Matrix: TypeAlias = Any  # an array or a sparse matrix of shape (n_samples, n_features)
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.RandomState | None

UNLABELLED = -1


class Classifier(ClassifierMixin, BaseEstimator):
    """Checks input as its tags describe it, and leaves a sparse matrix sparse."""

    classes_: NDArray[Any]

    def _check_training(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None, *, reset: bool = True
    ) -> tuple[Matrix, NDArray[Any], Floats]:
        sparse = self.__sklearn_tags__().input_tags.sparse
        X, labels = validate_data(
            self, X, y, reset=reset, dtype=np.float64, accept_sparse=sparse and "csr"
        )
        check_classification_targets(labels)
        return _with_narrow_indices(X), labels, check_weights(sample_weight, len(labels))

    def _check_rows(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        sparse = self.__sklearn_tags__().input_tags.sparse
        X = validate_data(self, X, reset=False, dtype=np.float64, accept_sparse=sparse and "csr")
        return _with_narrow_indices(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class BinaryClassifier(Classifier):
    """A subclass supplies `fit` and `decision_function`. The greater label is the positive one."""

    def predict(self, X: Matrix) -> NDArray[Any]:
        """The positive label where the decision function is above 0, else the other."""
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def _set_classes(self, labels: ArrayLike) -> None:
        classes = np.unique(np.asarray(labels))
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. y holds {len(classes)} classes."
            )
        if len(classes) < 2:
            raise ValueError(
                f"{type(self).__name__} needs rows of two classes with a weight above zero, "
                f"but y holds {len(classes)} class: {classes.tolist()}."
            )
        self.classes_ = classes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LogOddsMixin:
    """Probabilities for a classifier whose decision function is the log-odds."""

    decision_function: Callable[[Matrix], Floats]

    def predict_log_proba(self, X: Matrix) -> Floats:
        """The logarithms of `predict_proba`, which don't tie where it rounds to 0 or 1."""
        return np.asarray(log_expit(np.outer(self.decision_function(X), [-1, 1])))

    def predict_proba(self, X: Matrix) -> Floats:
        """The probabilities of negative and positive, of shape (n_samples, 2)."""
        return np.exp(self.predict_log_proba(X))


class Wrapper(BinaryClassifier):
    """A learner whose result is another classifier, left by `fit` in `estimator_`."""

    estimator_: Any

    def decision_function(self, X: Matrix) -> Floats:
        """Scores of shape (n_samples,), above 0 for the positive class."""
        X = self._check_rows(X)
        return log_odds(self.estimator_, X)

    @property
    def coef_(self) -> Floats:
        """The features' weights, of shape (1, n_features), if the result is linear."""
        coef = self.estimator_.coef_
        return np.asarray(coef.toarray() if issparse(coef) else coef)

    @property
    def intercept_(self) -> Floats:
        """The constant term, of shape (1,)."""
        return np.asarray(self.estimator_.intercept_)


def _with_narrow_indices(X: Matrix) -> Matrix:
    """SciPy's sparse arrays often come with 64-bit indices, which scikit-learn's SVMs refuse."""
    if not issparse(X) or X.indices.dtype == np.int32:
        return X
    return type(X)((X.data, *safely_cast_index_arrays(X, np.int32)), shape=X.shape)


def check_weights(sample_weight: ArrayLike | None, n_samples: int) -> Floats:
    """One weight for each row. A single number applies to all rows, and None means 1."""
    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(n_samples, 1 if sample_weight is None else sample_weight)
    weight: Floats = check_array(
        sample_weight,
        ensure_2d=False,
        ensure_non_negative=True,
        dtype=np.float64,
        order="C",
        input_name="sample_weight",
    )
    if weight.shape != (n_samples,):
        raise ValueError(f"sample_weight.shape == {weight.shape}, expected {(n_samples,)}.")
    if not weight.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weight


def weighted_quantile(values: Floats, share: float, weight: Floats) -> float:
    """The least value with at least `share` of the weight at or below it."""
    return float(np.quantile(values, share, weights=weight, method="inverted_cdf"))


def seeded_clone(estimator: Any, random_state: Seed) -> Any:
    """A clone in which every `random_state` that was left unset, at any depth, is this one."""
    copy = clone(estimator)
    if get_tags(copy).input_tags.pairwise:
        raise ValueError(
            "A precomputed kernel cannot be used, since each fit takes other rows. "
            "Give the kernel as a function."
        )
    unset = [
        name
        for name, value in copy.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, random_state))


def log_odds(classifier: Any, X: Matrix) -> Floats:
    """Any two-class classifier's scores, above 0 for the positive class."""
    if hasattr(classifier, "decision_function"):
        return np.asarray(classifier.decision_function(X))
    negative, positive = classifier.predict_log_proba(X).T
    return np.asarray(positive - negative)


def inherit_input_tags(tags: Any, *parts: Any) -> Any:
    """`tags`, narrowed to the input that all of an estimator's parts accept."""
    for accepted in (get_tags(part).input_tags for part in parts):
        tags.input_tags.sparse &= accepted.sparse
        tags.input_tags.positive_only |= accepted.positive_only
    return tags


def check_known_labels(labels: NDArray[Any], classes: NDArray[Any]) -> None:
    if unknown := np.setdiff1d(labels, classes).tolist():
        raise ValueError(f"y holds {unknown}, but the classes are {classes.tolist()}.")
