import numpy as np
import pytest

from tpn2 import PositiveMultinomialNB, pu_f_score

X, Y = [[3, 0], [2, 1], [0, 3]], [1, 0, 0]


def test_one_number_weighs_every_row():
    by_one = PositiveMultinomialNB().fit(X, Y, sample_weight=2)
    by_row = PositiveMultinomialNB().fit(X, Y, sample_weight=[2, 2, 2])
    assert by_one.coef_ == pytest.approx(by_row.coef_)


@pytest.mark.parametrize(
    ("weight", "complaint"),
    [
        ([1, 1], "expected"),
        ([[1], [1], [1]], "expected"),
        ([1, -1, 1], "Negative"),
        ([1, np.nan, 1], "NaN"),
        ([0, 0, 0], "non-zero"),
    ],
)
def test_unusable_weights_are_refused(weight, complaint):
    with pytest.raises(ValueError, match=complaint):
        PositiveMultinomialNB().fit(X, Y, sample_weight=weight)
    with pytest.raises(ValueError, match=complaint):
        pu_f_score(Y, Y, sample_weight=weight)
