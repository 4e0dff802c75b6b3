"""TPN2: a personal spam filter from public labelled mail and unlabelled mailboxes."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import diags_array
from scipy.special import logit
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_consistent_length, check_non_negative

from tpn2._base import UNLABELLED, BinaryClassifier, Floats, Mask, Matrix, Seed, weighted_quantile
from tpn2.multinomial import PositiveMultinomialNB, SeenWordsNB
from tpn2.priors import clip_prior
from tpn2.two_step import PEBL


@dataclass(frozen=True)
class Stage:
    """What one stage of `TPN2` did."""

    name: str  # "nbm", "nbmp" or "pebl"
    rounds: int  # the models it trained
    positives: int  # the messages of the mailboxes that it left as spam
    pi: float | None = None  # the share of spam expected in U in the last round of "nbmp"


@dataclass(frozen=True)
class _Pool:
    """E, the mail of all mailboxes. `spam` and `ham` mark the user's own labels."""

    X: Matrix
    weight: Floats
    spam: Mask
    ham: Mask

    def called_spam(self, scores: Floats, at_most: float = 1) -> Mask:
        """What scores above 0, cut down to the share `at_most` of E that scores highest."""
        least = weighted_quantile(scores, 1 - at_most, self.weight) if self.weight.any() else 0
        return self.spam | ((scores > 0) & (scores >= least) & ~self.ham)

    def is_split_by(self, pos: Mask) -> bool:
        return bool(self.weight[pos].any() and self.weight[~pos].any())


class TPN2(BinaryClassifier):
    """Adapt a spam filter from public mail to one user, with no labels from that user.

    1. Naive Bayes, trained on the labelled mail, picks POS: the likely spam in the mailboxes.
    2. `PositiveMultinomialNB` learns from POS and the rest, U, and picks POS anew, until POS
       repeats. It expects a share ``pi = (|E| p - |POS|) / |U|`` of spam in U. POS never
       holds more than the share p of E, since the loop could not shrink it again.
    3. `PEBL` learns the final, linear model from POS and the rest.

    Word presence (0 or 1) works better as `X` than counts do.

    Parameters
    ----------
    w : float, default=2.0
        The weight of the user's mail, where other users' mail has 1.
    p : float in (0, 1), default=0.5
        The share of spam in the mailboxes. A value far from the truth ruins the result.
    C : float, default=0.1
        The SVM's cost of an error. It is low because POS holds mistakes.
    public_weight : float, default=100.0
        The most that all public mail weighs in stage 3, in messages. It steadies the model of
        a tiny mailbox and fades beside a large one.
    max_iter : int, default=20
        The most rounds in each of stages 2 and 3.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    scale_ : ndarray of shape (n_features,)
        Each word's inverse document frequency; 0 for an empty column.
    coef_, intercept_ : ndarray of shapes (1, n_features) and (1,)
        The decision function is ``normalize(X * scale_) @ coef_[0] + intercept_``.
    stages_ : list of three `Stage`
    n_iter_ : int
        The rounds of all stages together.

    Examples
    --------
    Public mail knows only the first two words. The mailbox teaches the other two.

    >>> X = [[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 1, 0, 1]]
    >>> model = TPN2(random_state=0).fit(X, [1, 0, -1, -1, -1, -1])
    >>> model.predict([[0, 0, 1, 0], [0, 0, 0, 1]]).tolist()
    [1, 0]
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "w": [Interval(Real, 0, None, closed="neither")],
        "p": [Interval(Real, 0, 1, closed="neither")],
        "C": [Interval(Real, 0, None, closed="neither")],
        "public_weight": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        w: float = 2.0,
        p: float = 0.5,
        *,
        C: float = 0.1,
        public_weight: float = 100.0,
        max_iter: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.w = w
        self.p = p
        self.C = C
        self.public_weight = public_weight
        self.max_iter = max_iter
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
        labels and stay on their side; all other labelled rows are public mail. Without a `user`,
        or for one who has no rows, all mailboxes weigh the same.
        """
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        labelled = labels != UNLABELLED
        self._set_classes(labels[labelled & (weight > 0)])
        check_non_negative(X, type(self).__name__)
        spam = labels == self.classes_[1]
        own = _rows_of(user, groups, labels)
        weight = np.where(own, self.w * weight, weight)
        public = labelled & ~own
        pool = _Pool(X[~public], weight[~public], spam[~public], (labelled & ~spam)[~public])

        self.stages_: list[Stage] = []
        self._nbm = SeenWordsNB().fit(X[labelled], spam[labelled], weight[labelled])
        pos = pool.called_spam(self._nbm.decision_function(pool.X), at_most=self.p)
        self.stages_.append(Stage("nbm", 1, int(pos.sum())))

        spam[~public] = self._settle(pool, pos)

        if weight[public].sum() > self.public_weight:
            weight[public] *= self.public_weight / weight[public].sum()
        self.scale_ = _inverse_document_frequency(X, weight)
        X = self._scaled(X)
        # The loose tolerance costs no accuracy here and halves the time.
        svm = LinearSVC(C=self.C, dual=True, tol=0.01)
        pebl = PEBL(svm, max_iter=self.max_iter, random_state=self.random_state)
        pebl.fit(X, spam, weight, known_negatives=labelled & ~spam)
        pos = pool.called_spam(pebl.decision_function(X)[~public])
        self.stages_.append(Stage("pebl", pebl.n_iter_, int(pos.sum())))

        self.coef_, self.intercept_ = pebl.coef_, pebl.intercept_
        self.n_iter_ = sum(stage.rounds for stage in self.stages_)
        return self

    def _settle(self, pool: _Pool, pos: Mask) -> Mask:
        """Stage 2. It ends on any POS met before, which stops cycles too."""
        self._nbmp: Any = self._nbm
        met: set[bytes] = set()
        pi = None
        while pool.is_split_by(pos) and pos.tobytes() not in met and len(met) < self.max_iter:
            met.add(pos.tobytes())
            missing = pool.weight.sum() * self.p - pool.weight[pos].sum()
            pi = clip_prior(missing / pool.weight[~pos].sum())
            self._nbmp = PositiveMultinomialNB(pi, alpha=1).fit(pool.X, pos, pool.weight)
            # It judges all of E, where the share of spam is p; pi is the share in U alone.
            self._nbmp.intercept_[:] = logit(self.p)
            pos = pool.called_spam(self._nbmp.decision_function(pool.X), at_most=self.p)
        self.stages_.append(Stage("nbmp", len(met), int(pos.sum()), pi))
        return pos

    def decision_function(self, X: Matrix) -> Floats:
        """Scores of shape (n_samples,), above 0 for spam."""
        return self._margins(self._check_rows(X))

    def staged_decision_function(self, X: Matrix) -> Iterator[Floats]:
        """The scores after each of the three stages. The first two are log-odds."""
        X = self._check_rows(X)
        yield self._nbm.decision_function(X)
        yield self._nbmp.decision_function(X)
        yield self._margins(X)

    def _margins(self, X: Matrix) -> Floats:
        return np.asarray(self._scaled(X) @ self.coef_[0] + self.intercept_)

    def _scaled(self, X: Matrix) -> Matrix:
        return normalize(X @ diags_array(self.scale_), copy=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' blobs are not word counts
        return tags


def _rows_of(user: Hashable | None, groups: ArrayLike | None, labels: ArrayLike) -> Mask:
    if user is None:
        return np.zeros_like(labels, dtype=bool)
    if groups is None:
        raise ValueError(f"user={user!r} needs groups, which names each row's mailbox.")
    check_consistent_length(labels, groups)
    return np.asarray(np.asarray(groups) == user)


def _inverse_document_frequency(X: Matrix, weight: Floats) -> Floats:
    """As in TfidfTransformer, which takes no sample weights."""
    frequency = weight @ (X > 0)
    return np.where(frequency > 0, 1 + np.log((1 + weight.sum()) / (1 + frequency)), 0)
