import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_circles
from sklearn.naive_bayes import GaussianNB
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC

from tests.tpn2.samples import documents, points
from tpn2 import EM, PEBL, BiasedSVM, GrowingSVM, OneDNF, Rocchio, RocchioSVM, Spies, SpyEM, TwoStep
from tpn2.second_steps import _error_rises


def negatives(step, X, y):
    found = step.find_negatives(np.array(X, float), np.array(y, bool), np.ones(len(y)))
    return np.flatnonzero(found).tolist()


def test_one_dnf_by_hand():
    # Only the first word is in a larger share of P than of U.
    X = [[1, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 1, 1]]
    assert negatives(OneDNF(), X, [1, 1, 0, 0, 0, 0]) == [3, 4]


def test_one_dnf_falls_back_on_the_lowest_share_of_positive_words():
    # The first two words are positive. They are 1/2, 1/3, 1 and 2/3 of U's rows.
    X = [[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 1, 1], [1, 1, 0, 0], [1, 1, 1, 0]]
    assert negatives(OneDNF(0.25), X, [1, 0, 0, 0, 0]) == [2]
    assert negatives(OneDNF(0.5), X, [1, 0, 0, 0, 0]) == [1, 2]


def test_rocchio_by_hand():
    # The means are (1, 0) and (0.6, 0.6), so the prototypes lie at -10 and 60 degrees and the
    # border at 25. U's rows lie at 0, 37, 53 and 90.
    X = [[2, 0], [1, 0], [4, 3], [3, 4], [0, 7]]
    assert negatives(Rocchio(), X, [1, 0, 0, 0, 0]) == [2, 3, 4]


def test_spies_keep_hidden_positives_out_of_the_negatives():
    X, y, truth = documents(200, 100, 100)
    found = negatives(Spies(random_state=0), X, y)
    assert truth[found].sum() <= 12
    assert (1 - truth[found]).sum() >= 95


@pytest.mark.parametrize("step", [OneDNF(), Rocchio(), Spies(random_state=0)], ids=str)
def test_a_first_step_finds_a_negative_even_if_all_rows_are_the_same(step):
    assert negatives(step, np.ones((4, 2)), [1, 1, 0, 0]) == [2, 3]


@pytest.mark.parametrize("first", [OneDNF(), Rocchio(), Spies()], ids=str)
@pytest.mark.parametrize("second", [GrowingSVM(), EM()], ids=str)
def test_any_first_step_goes_with_any_second(first, second):
    X, y, truth = documents(60, 40, 100)
    assert TwoStep(first, second, random_state=0).fit(X, y).score(X, truth) > 0.95


def test_negatives_grow_towards_the_positives():
    # The border is halfway to the nearest negative: 5, then 7, then 8.25.
    X, y = [[10], [0], [4], [6.5], [9.5]], [1, 0, -1, -1, -1]
    model = GrowingSVM(SVC(kernel="linear", C=1000)).fit(X, y)
    assert model.n_iter_ == 3
    assert -model.intercept_ / model.coef_[0] == pytest.approx(8.25, abs=0.01)


def test_the_first_svm_is_kept_if_the_last_rejects_too_many_positives():
    X = [[10], [10], [10], [6], [0], *[[2.5]] * 5, *[[4]] * 5, *[[4.9]] * 5, *[[5.4]] * 9]
    y = [1, 1, 1, 1, 0] + [-1] * 24
    svm = SVC(kernel="linear", C=1)
    assert GrowingSVM(svm).fit(X, y).predict([[6]]) == 0
    kept = GrowingSVM(svm, max_rejected=0.05).fit(X, y)
    assert -kept.intercept_ / kept.coef_[0] == pytest.approx(3, abs=0.01)


def test_em_learns_words_that_only_unlabelled_rows_have():
    X = [[2, 0, 0, 0], [0, 2, 0, 0], [2, 0, 2, 0], [0, 2, 0, 2]]
    assert EM(max_iter=1).fit(X, [1, 0, -1, -1]).coef_[0, 2:].tolist() == [0, 0]
    # The third row is positive with probability 9/10, and the fourth with 1/10.
    second = EM(max_iter=2).fit(X, [1, 0, -1, -1])
    assert np.exp(second.coef_[0, 2:]) == pytest.approx([2.8 / 1.2, 1.2 / 2.8])


@pytest.mark.parametrize(
    ("after", "rises"),
    [
        ([1, 1, 1, 1, 1, 0], True),  # more of U is positive, and recall is no better
        ([1, 1, 1, 0, 0, 0], False),
        ([1, 0, 1, 0, 0, 0], True),  # -1/4 + 2 * 1/2 * 1/2
    ],
)
def test_the_estimated_error_by_hand(after, rises):
    positive, before = np.array([[1, 1, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0]], bool)
    assert _error_rises(before, np.array(after, bool), positive, np.ones(6)) == rises


class Drifting(ClassifierMixin, BaseEstimator):
    """Calls more rows positive the more rows it is trained on."""

    def fit(self, X, y, sample_weight):
        self.border_ = 7 - len(y)
        return self

    def decision_function(self, X):
        return X[:, 0] - self.border_

    predict_proba = decision_function


def test_em_keeps_the_classifier_before_the_error_rose():
    model = EM(Drifting()).fit([[9], [0], [4]], [1, 0, -1])
    assert (model.n_iter_, model.estimator_.border_) == (2, 5)


def test_spy_em_takes_another_model_for_numeric_features():
    X, y, truth = points(100, 50, 100)
    assert SpyEM(GaussianNB(), random_state=0).fit(X, y).score(X, truth) > 0.95


def test_known_negatives_stay_negative():
    X, y, _ = documents(20, 10, 30)
    known = np.arange(60) == 25
    assert not PEBL().fit(X, y).negatives_[25]
    assert PEBL().fit(X, y, known_negatives=known).negatives_[25]


@pytest.mark.parametrize("learner", [PEBL, RocchioSVM, BiasedSVM])
def test_any_kernel_can_be_used(learner):
    X, inner = make_circles(200, factor=0.2, noise=0.05, random_state=0)
    y = inner & (np.arange(200) < 120)
    model = learner(SVC(kernel="rbf", C=10), random_state=0).fit(X, y)
    assert model.score(X, inner) > 0.8
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("learner", [PEBL, RocchioSVM, BiasedSVM])
def test_a_precomputed_kernel_is_refused(learner):
    X, y, _ = documents(10, 5, 10)
    with pytest.raises(ValueError, match="kernel as a function"):
        learner(SVC(kernel="precomputed")).fit(X @ X.T, y)


def test_a_second_step_may_come_from_scikit_learn():
    X, y, truth = documents(60, 40, 100)
    model = TwoStep(Rocchio(), SelfTrainingClassifier(GaussianNB())).fit(X, y)
    assert model.score(X, truth) > 0.95


def test_a_step_in_the_wrong_place_is_named():
    X, y, _ = documents(20, 10, 30)
    with pytest.raises(TypeError, match="first must be a FirstStep"):
        TwoStep(EM(), Rocchio()).fit(X, y)
    with pytest.raises(ValueError, match="GaussianNB, takes -1 for a class"):
        TwoStep(Rocchio(), GaussianNB()).fit(X, y)


def test_spy_em_gives_the_probabilities_of_its_last_model():
    X, y, _ = points(30, 20, 50)
    model = SpyEM(GaussianNB(), random_state=0).fit(X, y)
    assert model.predict_proba(X) == pytest.approx(model.estimator_.estimator_.predict_proba(X))
