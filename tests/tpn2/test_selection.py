"""pu_f_score, the search that uses it, and the biased SVM's costs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from tests.tpn2.samples import documents
from tpn2 import BiasedSVM, pu_f_score
from tpn2._search import coarse_to_fine


@pytest.mark.parametrize(
    ("called", "score"),
    [([1, 0, 1, 0, 0], 0.25 / 0.4), ([1, 1, 0, 0, 0], 2.5), ([1] * 5, 1), ([0] * 5, 0)],
)
def test_pu_f_score_by_hand(called, score):
    assert pu_f_score([1, 1, 0, 0, 0], called) == pytest.approx(score)


def test_pu_f_score_takes_weights_and_names():
    score = pu_f_score(list("ppu"), list("pup"), pos_label="p", sample_weight=[3, 1, 4])
    assert score == pytest.approx(0.75**2 / (7 / 8))


def test_pu_f_score_needs_a_positive():
    with pytest.raises(ValueError, match="needs a positive row"):
        pu_f_score([0, 0], [1, 0])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(-4, 4))
def test_the_search_nears_a_peak_in_a_fraction_of_the_grid(a, b):
    tried = []

    def score(x, y):
        tried.append((x, y))
        return -((x - a) ** 2) - (y - b) ** 2

    x, y = coarse_to_fine(score, [(0, 1), (-4, 4)], points=3)
    assert abs(x - a) <= 1 / 4
    assert abs(y - b) <= 2
    assert len(set(tried)) == len(tried) <= 17  # of 81


def test_the_search_refines_between_grid_points():
    assert coarse_to_fine(lambda x: -abs(x - 7), [(0, 16)], points=5) == [7]


def test_a_flat_search_ends_in_the_middle():
    assert coarse_to_fine(lambda x: 1, [(2, 4)], points=5) == [3]


def test_given_costs_equal_class_weights():
    X, y, _ = documents(20, 10, 30)
    biased = BiasedSVM(SVC(), C_positive=5, C_unlabelled=0.5).fit(X, y)
    plain = SVC(class_weight={1: 5, 0: 0.5}).fit(X, y)
    assert biased.decision_function(X) == pytest.approx(plain.decision_function(X))


@pytest.mark.parametrize("cost", ["C_positive", "C_unlabelled"])
def test_one_given_cost_is_kept_and_the_other_is_searched(cost):
    X, y, _ = documents(20, 40, 100)
    model = BiasedSVM(random_state=0, **{cost: 0.3}).fit(X, y)
    assert getattr(model, f"{cost}_") == 0.3
    assert model.C_positive_ > model.C_unlabelled_


def test_searched_costs_beat_equal_ones():
    X, y, truth = documents(20, 80, 100)
    equal = BiasedSVM(C_positive=1, C_unlabelled=1).fit(X, y)
    searched = BiasedSVM(random_state=0).fit(X, y)
    assert np.diff([equal.score(X, truth), searched.score(X, truth)]) > 0.2
