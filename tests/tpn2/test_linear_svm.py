"""The default SVM changes its solver with the data, and not its result."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.svm import LinearSVC

from tpn2 import PEBL, BiasedSVM, RocchioSVM

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def words():
    """Presence of 1,500 words. The last 20 rows are unlabelled copies of labelled positives."""
    random = np.random.default_rng(0)
    topics = random.beta(0.1, 4, (2, 1500))
    X = random.random((200, 1500)) < topics[np.arange(200) // 100]
    return csr_array(np.vstack([X, X[:20]]), dtype=float), np.arange(220) < 50


@pytest.mark.parametrize(
    ("learner", "class_weight"),
    [
        (PEBL(), "balanced"),
        (RocchioSVM(), "balanced"),
        (BiasedSVM(C_positive=10, C_unlabelled=1), None),
    ],
    ids=str,
)
def test_on_words_the_dual_solver_converges_to_the_exact_scores(words, learner, class_weight):
    X, y = words
    primal = LinearSVC(dual=False, tol=1e-8, max_iter=10_000, class_weight=class_weight)
    exact = clone(learner).set_params(svm=primal).fit(X, y).decision_function(X)
    quick, again = (clone(learner).fit(X, y).decision_function(X) for _ in range(2))
    assert quick == pytest.approx(exact, abs=0.03)
    assert np.array_equal(quick, again)


def test_the_search_and_high_costs_converge_too(words):
    X, y = words
    for learner in (BiasedSVM(random_state=0), BiasedSVM(C_positive=1e4, C_unlabelled=1e3)):
        assert learner.fit(X, y).predict(X[:50]).all()
