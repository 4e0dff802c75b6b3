"""A personal spam filter that is told neither the user's labels nor their share of spam."""

from collections.abc import Hashable
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from tpn2._base import UNLABELLED, BinaryClassifier, Floats, Matrix, Seed
from tpn2.adaptive._examples import Examples, rarity
from tpn2.adaptive._linear import Linear, fit_linear
from tpn2.adaptive._thresholds import HAM_LOSSES, chance_of_ham, thresholds
from tpn2.adaptive.sorting import ROUNDS, guess_labels, sort_mailbox
from tpn2.personal import Stage, _rows_of

FOLDS = 3
ALPHA = 1.0
RARITY_POWER, LEANING_POWER = 1.5, 0.7
KNOWN_HAM, KNOWN_SPAM = 1000, 4000
KNOWN_SPAM_PART = 0.8
KNOWN_HAM_WEIGHT = 20
ENOUGH_HAM = 10


class Adaptive(BinaryClassifier):
    """Adapt a spam filter from public mail to one user, whatever their share of spam."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_ham_lost": [Interval(Real, 0, 1, closed="neither")],
        "random_state": ["random_state"],
    }

    def __init__(self, max_ham_lost: float = 0.005, *, random_state: Seed = None) -> None:
        self.max_ham_lost = max_ham_lost
        self.random_state = random_state

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        user: Hashable | None = None,
    ) -> Self:
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        self._set_classes(labels[(labels != UNLABELLED) & (weight > 0)])
        own = labels == UNLABELLED if user is None else _rows_of(user, groups, labels)
        labels = np.where(labels == UNLABELLED, UNLABELLED, labels == self.classes_[1])
        X, random = csr_array(X), check_random_state(self.random_state)
        groups = own if groups is None else np.asarray(groups)

        guessed, sureness = guess_labels(
            X[~own], labels[~own], weight[~own], groups=groups[~own], random_state=random
        )
        known = Examples(X[~own], guessed == 1, sureness)
        sorting = sort_mailbox(known, X[own], labels[own], random)
        mailbox = sorting.examples(X[own])

        own_ham = mailbox.class_weights()[0]
        self.fallback_ = float(max(0, 1 - own_ham / ENOUGH_HAM))
        known = known.at_most(KNOWN_HAM, KNOWN_SPAM, random)
        spam_weight = KNOWN_SPAM_PART * known.class_weights()[1]
        ham_weight = KNOWN_HAM_WEIGHT ** (1 - self.fallback_) * spam_weight**self.fallback_
        known = known.weighing(ham_weight, spam_weight)
        scale = rarity(X) ** RARITY_POWER
        words = scale > 0
        known, mailbox = known.columns(words), mailbox.columns(words)
        model = _distil(known + mailbox, scale[words])

        margins = _held_out_margins(known, mailbox, scale[words], sorting.family, random)
        self._thresholds = thresholds(margins, chance_of_ham(sorting))
        self._debug = margins, sorting
        self.scale_, self.coef_ = np.zeros(len(words)), np.zeros((1, len(words)))
        self.scale_[words], self.coef_[0, words] = model.scale, model.coef
        self.intercept_ = np.array([model.intercept])
        self.spam_share_ = float(mailbox.spam.mean()) if own.any() else None
        self.warning_: str | None = None
        self.ham_threshold_ = (1 - self.fallback_) * float(self.threshold(0.1))
        self.stages_ = [Stage("sorting", ROUNDS, int(mailbox.spam.sum()))]
        return self

    def threshold(self, max_ham_lost: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.interp(np.log(max_ham_lost), np.log(HAM_LOSSES), self._thresholds)

    def decision_function(self, X: Matrix) -> Floats:
        X = csr_array(self._check_rows(X))
        return Linear(self.scale_, self.coef_[0], self.intercept_[0]).margins(X)


def _distil(examples: Examples, scale: Floats) -> Linear:
    return fit_linear(examples, scale * examples.leaning() ** LEANING_POWER, ALPHA)


def _held_out_margins(
    known: Examples,
    mailbox: Examples,
    scale: Floats,
    family: NDArray[np.intp],
    random: np.random.RandomState,
) -> Floats:
    """Each message's margin under a model that saw nothing of its family."""
    folds = random.permutation(family.max(initial=0) + 1)[family] % FOLDS
    margins = np.zeros(len(folds))
    for fold in np.unique(folds):
        held = folds == fold
        margins[held] = _distil(known + mailbox[~held], scale).margins(mailbox.X[held])
    return margins
