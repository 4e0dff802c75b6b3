"""The estimators behave as scikit-learn's do."""

import doctest
import importlib
import pkgutil
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import tpn2
from tests.tpn2.samples import documents

MINUS_ONE = {"check_classifiers_classes": "-1 means unlabelled, so it cannot be a class"}
NEGATIVE_COUNTS = {"check_decision_proba_consistency": "it gives negative counts, despite the tag"}
LOOSE_SOLVER = "the SVM stops at a tolerance of 0.01, far above the check's 1e-7"
CHECKED = [
    (tpn2.PositiveMultinomialNB(), NEGATIVE_COUNTS),
    (tpn2.PositiveNB(), {}),
    (tpn2.PositiveNB(density="kernel"), {}),
    (tpn2.KernelNB(), {}),
    (tpn2.PEBL(), {}),
    (tpn2.RocchioSVM(), {}),
    (tpn2.SpyEM(), NEGATIVE_COUNTS),
    (tpn2.BiasedSVM(C_unlabelled=1), {}),
    (tpn2.TwoStep(tpn2.Rocchio(), tpn2.EM()), {}),
    (tpn2.DecisionDAG(LogisticRegression()), {}),
    (tpn2.Adaptive(), MINUS_ONE),
    (tpn2.GrowingSVM(), MINUS_ONE),
    (tpn2.EM(), MINUS_ONE | NEGATIVE_COUNTS),
    (
        tpn2.TPN2(),
        {
            **MINUS_ONE,
            "check_sample_weight_equivalence_on_dense_data": LOOSE_SOLVER,
            "check_sample_weight_equivalence_on_sparse_data": LOOSE_SOLVER,
        },
    ),
]
LINEAR = [
    tpn2.PositiveMultinomialNB(),
    tpn2.PEBL(),
    tpn2.RocchioSVM(),
    tpn2.SpyEM(random_state=0),
    tpn2.BiasedSVM(random_state=0),
]
LEARNERS = [*LINEAR, tpn2.PositiveNB(), tpn2.PositiveNB("combined", random_state=0)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("estimator", "exceptions"), CHECKED, ids=[str(e) for e, _ in CHECKED])
def test_only_the_listed_estimator_checks_fail(estimator, exceptions):
    results = check_estimator(estimator, expected_failed_checks=exceptions)
    assert {r["check_name"] for r in results if r["status"] == "xfail"} == set(exceptions)


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
def test_hidden_positives_are_found_in_dense_and_sparse_rows_alike(learner):
    X, y, truth = documents(60, 40, 100)
    dense, sparse = clone(learner).fit(X, y), clone(learner).fit(csr_array(X), y)
    assert (dense.predict(X) == truth)[y == 0].mean() > 0.9
    assert sparse.decision_function(csr_array(X)) == pytest.approx(
        dense.decision_function(X), abs=0.01
    )


@pytest.mark.parametrize("learner", [tpn2.PEBL(SVC()), tpn2.TPN2(random_state=0)], ids=str)
def test_sparse_rows_may_have_64_bit_indices(learner):
    X, y, _ = documents(20, 10, 30)
    narrow, wide = csr_array(X), csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    expected = clone(learner).fit(narrow, y).decision_function(narrow)
    assert clone(learner).fit(wide, y).decision_function(wide) == pytest.approx(expected)
    assert wide.indices.dtype == np.int64


@pytest.mark.parametrize("learner", LINEAR, ids=str)
def test_default_models_are_linear(learner):
    X, y, _ = documents(20, 10, 30)
    model = clone(learner).fit(X, y)
    assert model.coef_.shape == (1, X.shape[1])
    assert model.decision_function(X) == pytest.approx(X @ model.coef_[0] + model.intercept_)


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
def test_one_row_of_each_kind_is_enough(learner):
    X = [[5, 0], [0, 5]]
    first, second = clone(learner).fit(X, [1, 0]).decision_function(X)
    assert first > second


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
def test_positives_of_no_weight_are_none(learner):
    with pytest.raises(ValueError, match="two classes with a weight above zero"):
        clone(learner).fit([[1, 0], [0, 1]], [1, 0], sample_weight=[0, 1])


def test_a_step_is_tuned_in_a_pipeline_without_negatives():
    X, y, truth = documents(60, 40, 100)
    learner = tpn2.TwoStep(tpn2.OneDNF(), tpn2.GrowingSVM())
    search = GridSearchCV(
        Pipeline([("tfidf", TfidfTransformer()), ("learner", learner)]),
        {"learner__first__min_share": [0.25, 0.5]},
        scoring=make_scorer(tpn2.pu_f_score),
        cv=2,
        error_score="raise",
    )
    assert (search.fit(X, y).predict(X) == truth).mean() > 0.95


def test_the_docstring_examples_run():
    names = [module.name for module in pkgutil.walk_packages(tpn2.__path__, "tpn2.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_the_library_imports_nothing_of_the_service():
    code = "import sys, tpn2; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tpn2" in loaded
    assert not {"mailtailor", "fastapi", "sqlalchemy", "pydantic"} & set(loaded)


@pytest.mark.parametrize("labels", [(-1, 1), (False, True), ("other", "spam")])
def test_the_greater_label_is_the_positive_one(labels):
    X, y, _ = documents(20, 10, 30)
    named = tpn2.PEBL().fit(X, np.array(labels)[y]).predict(X)
    assert (named == np.array(labels)[tpn2.PEBL().fit(X, y).predict(X)]).all()
