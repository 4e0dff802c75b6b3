"""Models of public mail alone: the same for every user."""

from functools import lru_cache

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from mailtailor.scoring.model import LinearModel
from mailtailor.training.methods.inputs import SPAM, Background, Learned, Mailbox, Progress, Public
from mailtailor.training.methods.params import NoParams
from mailtailor.training.methods.thresholds import from_log_ratios, with_fixed_thresholds


def learn_svm(background: Background, _: Mailbox, __: NoParams, progress: Progress) -> Learned:
    progress("svm", 0)
    return Learned(_svm(background.public))


def learn_nbm(background: Background, _: Mailbox, __: NoParams, progress: Progress) -> Learned:
    progress("naive-bayes", 0)
    return Learned(_naive_bayes(background.public))


@lru_cache(maxsize=1)
def _svm(public: Public) -> LinearModel:
    tfidf = TfidfTransformer()
    X = tfidf.fit_transform(public.presence)
    svm = LinearSVC(random_state=0).fit(X, public.labels)
    return with_fixed_thresholds(
        public.columns, svm.coef_, svm.intercept_, tfidf.idf_, unknown_scale=0.0
    )


@lru_cache(maxsize=1)
def _naive_bayes(public: Public) -> LinearModel:
    X = public.presence
    ham, spam = MultinomialNB().fit(X, public.labels).feature_log_prob_
    public_spam = X[public.labels == SPAM]
    # Ham from elsewhere reaches about half the margin of the public spam.
    return from_log_ratios(public.columns, spam - ham, public_spam, typical_spam=1.8)
