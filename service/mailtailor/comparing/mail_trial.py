"""The service's methods on labelled mail, which they get as one user's unlabelled mailbox."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from sklearn.feature_extraction.text import TfidfTransformer

from mailtailor.comparing.cost import Size
from mailtailor.comparing.estimators import (
    RECIPES,
    Recipe,
    has_svm,
    margins_of,
    select_features,
    train,
)
from mailtailor.comparing.folds import Fold, Mask
from mailtailor.comparing.plan import Plan
from mailtailor.comparing.trial import Outcome, Trial
from mailtailor.errors import Invalid
from mailtailor.features.document import Bag, Document
from mailtailor.features.matrix import presence, vocabulary
from mailtailor.training.methods.inputs import (
    HAM,
    SPAM,
    UNLABELLED,
    Background,
    Mailbox,
    Public,
    TrainingSet,
)
from mailtailor.training.methods.registry import METHODS, learn
from mailtailor.training.methods.thresholds import with_fixed_thresholds

USER = 0
PUBLIC_ONLY = ("base", "svm", "nbm")


class MailTrial(Trial):
    class_names = ("spam", "ham")
    methods = METHODS
    default_labelled = 0.0
    default_keep = 5000

    def __init__(self, mail: Sequence[Document], public: Sequence[Document]) -> None:
        # A message that is also public would bring its label into training.
        own = {document.id for document in mail}
        public = [document for document in public if document.id not in own]
        self.is_mail = not any(document.id.startswith("s1-") for document in public)  # svmlight
        self.bags, self.truth = _bags_and_labels(mail)
        self.public, self.public_spam = _bags_and_labels(public)
        if self.public_spam.all() or not self.public_spam.any():
            raise Invalid(
                "The public mail needs both spam and ham, besides the mail that is compared. "
                "Give some with --public-spam and --public-ham."
            )
        bags = self.bags + self.public
        self.size = Size(len(bags), len(vocabulary(bags)), sum(len(b.features) for b in bags))

    def params_of(self, method: str, plan: Plan) -> Collection[str]:
        recipe = _with_chosen_svm(method, plan)
        return recipe.params if recipe else METHODS[method].params.model_fields

    def check_params(self, method: str, plan: Plan) -> None:
        try:
            METHODS[method].params(**self._params(method, plan))
        except ValidationError as error:
            first = error.errors()[0]
            raise Invalid(f"{method}: --param {first['loc'][0]}: {first['msg']}.") from error

    def labels_of(self, method: str, labelled: float) -> str:
        own = labelled and method not in PUBLIC_ONLY
        return f"public + {100 * labelled:g}%" if own else "public"

    def run(self, method: str, fold: Fold, plan: Plan) -> Outcome:
        visible = fold.visible & (method not in PUBLIC_ONLY)
        labels = np.where(visible, self.truth[fold.train], UNLABELLED).astype(np.int8)
        public = self.public
        stored, later = ([self.bags[row] for row in rows] for rows in (fold.train, fold.test))
        if plan.selection:
            kept = self._select(fold.train[visible], plan)
            public, stored, later = (_only(kept, bags) for bags in (public, stored, later))
        # A new background each time, so that no method's time profits from another's work.
        background = Background(
            Public(public, self.public_spam.astype(np.int8), self.is_mail), {USER: stored}
        )
        mailbox = Mailbox(USER, stored, labels)
        if recipe := _with_chosen_svm(method, plan):
            return _run_recipe(recipe, background.training_set(mailbox), later, plan)
        learned = learn(method, self._params(method, plan), background, mailbox)
        margins = learned.model.margins(later)
        called = margins > learned.model.thresholds.spam_above(plan.max_ham_lost)
        return Outcome(margins, called, warning=learned.warning)

    def _params(self, method: str, plan: Plan) -> dict[str, str]:
        names = self.params_of(method, plan)
        return {name: value for name, value in plan.params.items() if name in names}

    def _select(self, labelled: NDArray[np.int64], plan: Plan) -> NDArray[np.int64]:
        bags = self.public + [self.bags[row] for row in labelled]
        spam = np.concatenate([self.public_spam, self.truth[labelled]])
        columns = vocabulary(bags)
        X = TfidfTransformer().fit_transform(presence(bags, columns))
        return columns[select_features(X, spam, plan.keep or self.default_keep, plan)]


def _with_chosen_svm(method: str, plan: Plan) -> Recipe | None:
    """The service's models are linear, so a chosen kernel or C calls for the library's learner."""
    return RECIPES[method] if has_svm(method) and plan.svm_settings else None


def _run_recipe(recipe: Recipe, data: TrainingSet, later: list[Bag], plan: Plan) -> Outcome:
    """With the service's rows and threshold, so that nothing but the SVM differs."""
    rows = data.y != UNLABELLED if recipe.supervised else slice(None)
    tfidf, y = TfidfTransformer(), data.y[rows]
    X = tfidf.fit_transform(data.X[rows])
    tfidf.idf_ *= data.X[rows].sum(axis=0) > 0  # unseen words must not lengthen a message
    learner, setting = train(recipe, X, y == SPAM, plan, known_negatives=y == HAM)
    margins = margins_of(learner, tfidf.transform(presence(later, data.columns)))
    threshold = with_fixed_thresholds(np.empty(0, np.int64), [], 0).thresholds.spam_above(
        plan.max_ham_lost
    )
    return Outcome(margins, margins > threshold, setting)


def _bags_and_labels(mail: Sequence[Document]) -> tuple[list[Bag], Mask]:
    return [each.bag for each in mail], np.array([each.label == "spam" for each in mail], bool)


def _only(features: NDArray[np.int64], bags: list[Bag]) -> list[Bag]:
    padded = np.append(features, -1)
    masks = (padded[np.searchsorted(features, bag.features)] == bag.features for bag in bags)
    return [Bag(bag.features[m], bag.counts[m]) for bag, m in zip(bags, masks, strict=True)]
