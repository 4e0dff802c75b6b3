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

from tpn2._base import UNLABELLED, BinaryClassifier, Floats, Mask, Matrix, Seed, check_known_labels
from tpn2.adaptive._examples import Examples
from tpn2.adaptive._fallback import caveat, reason_not_to_adapt, reason_to_distrust
from tpn2.adaptive._opinions import PersonalProblem, fit_correction
from tpn2.adaptive._pseudo_labels import PseudoLabels, pseudo_label
from tpn2.adaptive.base import fit_base
from tpn2.adaptive.linear import Linear
from tpn2.adaptive.margins import milder
from tpn2.adaptive.parameters import DEFAULTS, Parameters
from tpn2.adaptive.pool import guess_labels
from tpn2.adaptive.thresholds import (
    USUAL_LOSS,
    base_thresholds,
    chance_of_evidence,
    chance_of_ham,
    evidence_threshold,
    personal_thresholds,
    threshold_for,
    unfamiliar_tail,
)
from tpn2.personal import Stage, _rows_of


class Adaptive(BinaryClassifier):
    """Adapt a spam filter from public mail to one user, whatever their share of spam.

    It has the three stages of `TPN2`, remade so that none needs that share:

    1. A linear model of the known mail gives a first opinion of each message of the mailbox.
    2. Naive Bayes guesses the mailbox's labels anew, round after round. It never judges a message
       by its own thread or campaign, and its scores are smoothed over a graph of similar messages.
    3. Least squares learns two opinions. The personal one sets everyone's spam against this user's
       ham. The evidence is the base model of the public mail, corrected by the mailbox. A message
       is spam only if both say so, and so mail that is merely unfamiliar is not.

    The known mail is the labelled public mail, and the other mailboxes once `guess_labels` has
    labelled them. `X` should hold word presence (0 or 1).

    Parameters
    ----------
    max_ham_lost : float in (0, 1), default=0.005
        The share of the user's ham that `predict` may call spam. It is an aim, not a guarantee.
    random_state : int, RandomState or None, default=None
        Draws the samples of known mail and the folds.
    parameters : Parameters or None, default=None
        The statistical constants, if not the usual ones.

    Attributes
    ----------
    personal_, base_, correction_ : Linear
        A margin is ``milder(personal, base + correction, leak, support_) + unsure_width``, or the
        base model's unless `adapted_`. Below 0 is ham, above `offset_` is spam, and between is
        unsure.
    support_ : float
        The parameter `support`, or less if there is little public mail.
    scale_, coef_, intercept_ : ndarrays of shapes (n_features,), (1, n_features) and (1,)
        Those of `personal_`, which is `base_` unless `adapted_`.
    offset_ : float
        ``threshold(max_ham_lost)``.
    adapted_ : bool
        False if the mailbox was unsafe to adapt to. The model is then the base model.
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
        "parameters": [Parameters, None],
    }

    def __init__(
        self,
        max_ham_lost: float = USUAL_LOSS,
        *,
        random_state: Seed = None,
        parameters: Parameters | None = None,
    ) -> None:
        self.max_ham_lost = max_ham_lost
        self.random_state = random_state
        self.parameters = parameters

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        user: Hashable | None = None,
        base: Linear | None = None,
        pooled: ArrayLike | None = None,
        sent: ArrayLike | None = None,
    ) -> Self:
        """Learn the model of `user` from `y`: 1 spam, 0 ham, -1 unlabelled.

        `groups` names each row's mailbox. Labelled rows in the group `user` are that user's own
        labels; all other labelled rows are public mail. Without a `user`, the mailbox is all the
        unlabelled rows. `sample_weight` weighs the rows outside the mailbox.

        `base` is the result of `fit_base`, which is otherwise fitted to the labelled rows outside
        the mailbox. `pooled` marks the other users' rows, if `guess_labels` has labelled them
        beforehand. `sent` marks the rows that the user wrote, which are no sample of what arrives.
        """
        self._validate_params()
        X, labels, weight = self._check_training(X, y, sample_weight)
        own = labels == UNLABELLED if user is None else _rows_of(user, groups, labels)
        self._set_classes(labels[(labels != UNLABELLED) & (weight > 0) & ~own])
        check_known_labels(labels[own & (labels != UNLABELLED)], self.classes_)
        check_non_negative(X, type(self).__name__)
        labels = np.where(labels == UNLABELLED, UNLABELLED, labels == self.classes_[1])
        groups = own if groups is None else np.asarray(groups)
        incoming = np.ones(own.sum(), bool) if sent is None else ~np.asarray(sent, bool)[own]
        p, random = self.parameters or DEFAULTS, check_random_state(self.random_state)
        X = csr_array(X)
        mailbox, own_labels = X[own], labels[own]
        pooled = (labels == UNLABELLED if pooled is None else np.asarray(pooled, bool))[~own]
        X, labels, weight, groups = X[~own], labels[~own], weight[~own], groups[~own]

        public = ~pooled & (weight > 0)
        self.base_ = base or fit_base(X[public], labels[public], weight[public], parameters=p)
        labels, weight = guess_labels(
            X, labels, weight, groups=groups, random_state=random, parameters=p
        )
        known, pooled = Examples(X, labels == 1, weight)[weight > 0], pooled[weight > 0]
        guesses = pseudo_label(known, mailbox, own_labels, p, random)
        reason = reason_not_to_adapt(guesses, known, mailbox, p)
        reason = reason or self._adapt(known, pooled, mailbox, guesses, incoming, p, random)
        self.adapted_ = not reason
        if reason:
            self._fall_back(reason, p)
        self.offset_ = float(self.threshold(self.max_ham_lost))
        self.scale_, self.coef_ = self.personal_.scale, self.personal_.coef[np.newaxis]
        self.intercept_ = np.array([self.personal_.intercept])
        if not reason:
            self._record(guesses, mailbox, incoming, p)
        return self

    def _adapt(
        self,
        known: Examples,
        pooled: Mask,
        X: Matrix,
        guesses: PseudoLabels,
        incoming: Mask,
        p: Parameters,
        random: np.random.RandomState,
    ) -> str | None:
        """Learn both opinions and their thresholds, or give the reason not to."""
        base_margins = self.base_.margins(X)
        weight = guesses.weight * ~guesses.possible_campaigns(base_margins, p)
        mailbox = Examples(X, guesses.spam, weight)
        personal = PersonalProblem.of(known, mailbox, p, random)
        held_out = personal.held_out_margins(guesses.cluster, random)
        if reason := reason_to_distrust(guesses, held_out, base_margins, p):
            return reason
        correction = fit_correction(self.base_, known, pooled, mailbox, guesses.scores, p, random)

        public = known[~pooled]
        trust = public.trust(p.few_known)
        # With little public mail the evidence only repeats the guesses, and their mistakes too.
        self.support_ = p.support * trust
        at_risk = chance_of_evidence(base_margins, trust, p)
        curve = personal_thresholds(held_out, incoming * chance_of_ham(guesses, p), at_risk, p)
        usual = float(threshold_for(USUAL_LOSS, curve))
        self.personal_ = personal.fit().shifted(-usual)
        self.correction_ = correction.shifted(
            -evidence_threshold(correction, public.X[~public.spam], p)
        )
        tail = unfamiliar_tail(p)
        self._thresholds = p.unsure_width + np.maximum(curve - usual, milder(np.inf, tail, p.leak))
        return None

    def _fall_back(self, reason: str, p: Parameters) -> None:
        nothing = np.zeros(self.n_features_in_)
        self.personal_, self.correction_ = self.base_, Linear(nothing, nothing, 0)
        self.support_, self._thresholds = 0, base_thresholds(self.base_, p)
        self.warning_: str | None = reason
        self.spam_share_: float | None = None
        self.stages_: list[Stage] = []

    def _record(self, guesses: PseudoLabels, X: Matrix, incoming: Mask, p: Parameters) -> None:
        self.spam_share_ = float(guesses.spam[incoming].sum() / max(incoming.sum(), 1))
        self.warning_ = caveat(self.spam_share_)
        self.stages_ = [
            Stage("first-opinion", 1, int((guesses.first_opinion > 0).sum())),
            Stage("sorting", p.rounds, int(guesses.spam.sum())),
            Stage("final", 1, int((self._margins(X) > self.offset_).sum())),
        ]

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
        p, base = self.parameters or DEFAULTS, self.base_.margins(X)
        if not self.adapted_:
            return base
        evidence = base + self.correction_.margins(X)
        return milder(self.personal_.margins(X), evidence, p.leak, self.support_) + p.unsure_width

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' blobs are not words
        return tags
