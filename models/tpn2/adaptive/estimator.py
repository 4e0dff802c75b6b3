"""A personal spam filter that is told neither the user's labels nor their share of spam."""

from collections.abc import Hashable
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, check_non_negative

from tpn2._base import UNLABELLED, BinaryClassifier, Floats, Matrix, Seed, check_known_labels
from tpn2.adaptive._caution import caveat, reason_not_to_adapt, reason_to_distrust
from tpn2.adaptive._distilling import Lesson, distil
from tpn2.adaptive._examples import Examples, rarity
from tpn2.adaptive._linear import Linear, familiarity
from tpn2.adaptive._sorting import ROUNDS, Sorting, sort_mailbox
from tpn2.adaptive._thresholds import chance_of_ham, threshold_for, thresholds
from tpn2.adaptive.pool import guess_labels
from tpn2.personal import Stage, _rows_of

# A margin of 0 is put where it leaves this share of the ham in doubt, but never so high that much
# spam lies below it.
DOUBTFUL_HAM, HIGHEST_ZERO = 0.05, 0.45
LEAST_THRESHOLD = 0.1  # keeps unfamiliar mail, whose margin is near 0, from being spam


class Adaptive(BinaryClassifier):
    """Adapt a spam filter from public mail to one user, whatever their share of spam.

    It has the three stages of `TPN2`, remade so that none needs that share:

    1. A linear model of the known mail gives a first opinion of each message of the mailbox.
    2. Naive Bayes sorts the mailbox anew, round after round. It never judges a message by its own
       thread or campaign, and its scores are smoothed over a graph of similar messages.
    3. Least squares learns the final model: everyone's spam against this user's ham.

    The thresholds come from the margins of held-out ham. The known mail is the labelled public
    mail, and the other mailboxes once `guess_labels` has sorted them. `X` should hold word
    presence (0 or 1).

    Parameters
    ----------
    max_ham_lost : float in (0, 1), default=0.005
        The share of the user's ham that `predict` may call spam. It is an aim, not a guarantee.
    random_state : int, RandomState or None, default=None
        Draws the samples of known mail and the folds.

    Attributes
    ----------
    scale_ : ndarray of shape (n_features,)
        Each word's importance; 0 for a word that the model does not know.
    coef_, intercept_ : ndarray of shapes (1, n_features) and (1,)
        A margin is ``normalize(X * scale_) @ coef_[0] + intercept_``, times the row's
        `familiarity`. Below 0 is ham, above `offset_` is spam, and between them is unsure.
    offset_ : float
        ``threshold(max_ham_lost)``.
    adapted_ : bool
        False if the mailbox was unsafe to adapt to. The model is then of the known mail alone.
    warning_ : str or None
        Why it was unsafe, or what else the user should know, in plain words.
    spam_share_ : float or None
        The estimated share of spam in the mailbox; None unless `adapted_`.
    stages_ : list of three `Stage`
        Empty unless `adapted_`.

    Examples
    --------
    Public spam and ham use words 0-39 and 40-79. The user's spam also uses words 80-99, and their
    ham words 100-119. The mailbox, a quarter of which is spam, teaches those.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> def mail(count, *topics):
    ...     return (random.random((count, 120)) < 0.3) & np.isin(np.arange(120) // 20, topics)
    >>> X = np.vstack([mail(50, 0, 1), mail(50, 2, 3), mail(50, 0, 1, 4), mail(150, 2, 3, 5)])
    >>> model = Adaptive(random_state=0).fit(X, [1] * 50 + [0] * 50 + [-1] * 200)
    >>> model.spam_share_
    0.25
    >>> model.predict(np.vstack([mail(2, 0, 1, 4), mail(2, 5)])).tolist()
    [1, 1, 0, 0]
    """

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
        """Learn the model of `user` from `y`: 1 spam, 0 ham, -1 unlabelled.

        `groups` names each row's mailbox. Labelled rows in the group `user` are that user's own
        labels; all other labelled rows are public mail. Without a `user`, the mailbox is all the
        unlabelled rows. `sample_weight` weighs the rows outside the mailbox.
        """
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        own = labels == UNLABELLED if user is None else _rows_of(user, groups, labels)
        self._set_classes(labels[(labels != UNLABELLED) & (weight > 0) & ~own])
        check_known_labels(labels[own & (labels != UNLABELLED)], self.classes_)
        check_non_negative(X, type(self).__name__)
        labels = np.where(labels == UNLABELLED, UNLABELLED, labels == self.classes_[1])
        groups = own if groups is None else np.asarray(groups)
        X, random = csr_array(X), check_random_state(self.random_state)
        others, mailbox = X[~own], X[own]

        guessed, weight = guess_labels(
            others, labels[~own], weight[~own], groups=groups[~own], random_state=random
        )
        known = Examples(others, guessed == 1, weight)
        sorting = sort_mailbox(known, mailbox, labels[own], random)
        reason = reason_not_to_adapt(sorting, known, mailbox)
        if not reason:
            lesson = Lesson.personal(known, sorting.examples(mailbox), random)
            held_out = lesson.held_out_margins(sorting.family, random)
            reason = reason_to_distrust(sorting, held_out)
        if reason:
            self._fall_back(known)
        else:
            self._keep(lesson.learn(), thresholds(held_out, chance_of_ham(sorting)))
            self._record(sorting, mailbox)
        self.adapted_, self.warning_ = not reason, reason or caveat(sorting)
        return self

    def _record(self, sorting: Sorting, X: Matrix) -> None:
        self.spam_share_: float | None = float(sorting.spam.mean())
        self.stages_ = [
            Stage("first-opinion", 1, int((sorting.first_opinion > 0).sum())),
            Stage("sorting", ROUNDS, int(sorting.spam.sum())),
            Stage("final", 1, int((self._margins(X) > self.offset_).sum())),
        ]

    def _fall_back(self, known: Examples) -> None:
        half = known.weight.sum() / 2
        model = distil(known.weighing(half, half), rarity(known.X))
        self._keep(model, thresholds(np.empty(0), np.empty(0)), highest_zero=0)
        self.spam_share_, self.stages_ = None, []

    def _keep(self, model: Linear, curve: Floats, highest_zero: float = HIGHEST_ZERO) -> None:
        zero = np.clip(threshold_for(DOUBTFUL_HAM, curve), 0, highest_zero)
        self.scale_, self.coef_ = model.scale, model.coef[np.newaxis]
        self.intercept_ = np.array([model.intercept - zero])
        self._thresholds = np.maximum(curve - zero, LEAST_THRESHOLD)
        self.offset_ = float(self.threshold(self.max_ham_lost))

    def threshold(self, max_ham_lost: ArrayLike) -> Floats:
        """The margin that this share of the user's ham is expected to exceed."""
        check_is_fitted(self)
        return threshold_for(np.asarray(max_ham_lost, float), self._thresholds)

    def score_samples(self, X: Matrix) -> Floats:
        """Margins of shape (n_samples,)."""
        return self._margins(csr_array(self._check_rows(X)))

    def decision_function(self, X: Matrix) -> Floats:
        """The margins less `offset_`: above 0 for spam, of shape (n_samples,)."""
        return self.score_samples(X) - self.offset_

    def _margins(self, X: Matrix) -> Floats:
        margins = Linear(self.scale_, self.coef_[0], self.intercept_[0]).margins(X)
        present = (X > 0).astype(float)
        return margins * familiarity(present @ (self.scale_ > 0), present.sum(axis=1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' blobs are not words
        return tags
