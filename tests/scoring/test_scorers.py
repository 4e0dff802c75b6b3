from hypothesis import given
from hypothesis import strategies as st

from mailtailor.scoring.scorers import score_of


@given(st.floats(-2000, 2000))
def test_scores_never_saturate(margin):
    assert 0 < score_of(margin) < score_of(margin + 1e-6) < 1
