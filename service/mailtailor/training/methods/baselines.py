"""Models of public mail alone: the same for every user."""

from dataclasses import replace
from functools import lru_cache

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from mailtailor.scoring.model import LinearModel
from mailtailor.training.methods.inputs import SPAM, Background, Learned, Mailbox, Progress
from mailtailor.training.methods.params import NoParams
from mailtailor.training.methods.thresholds import from_log_ratios, with_fixed_thresholds


def learn_svm(background: Background, _: Mailbox, __: NoParams, progress: Progress) -> Learned:
    progress("svm", 0)
    return Learned(base_model(background))


def learn_nbm(background: Background, _: Mailbox, __: NoParams, progress: Progress) -> Learned:
    progress("naive-bayes", 0)
    return Learned(_naive_bayes(background))


@lru_cache(maxsize=1)
def base_model(background: Background) -> LinearModel:
    """The unadapted model: it serves users who have none, and is the yardstick for the others."""
    tfidf = TfidfTransformer()
    X = tfidf.fit_transform(background.public_presence)
    svm = LinearSVC(random_state=0).fit(X, background.public_labels)
    model = with_fixed_thresholds(
        background.public_columns, svm.coef_, svm.intercept_, tfidf.idf_, unknown_scale=0.0
    )
    return replace(model, shrinks_unknown=True)


@lru_cache(maxsize=1)
def _naive_bayes(background: Background) -> LinearModel:
    X = background.public_presence
    ham, spam = MultinomialNB().fit(X, background.public_labels).feature_log_prob_
    public_spam = X[background.public_labels == SPAM]
    # Ham from elsewhere reaches about half the margin of the public spam.
    return from_log_ratios(background.public_columns, spam - ham, public_spam, typical_spam=1.8)
