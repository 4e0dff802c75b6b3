"""The histogram's bars and the highlighted words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor.console.highlights import LEVELS, highlight
from mailtailor.console.histogram import Bar, histogram_of
from mailtailor.profiles.summaries import Thresholds

THRESHOLDS = Thresholds(ham_below=0.5, spam_above=0.71, max_ham_lost=0.005)


def test_a_threshold_splits_the_bin_that_it_runs_through():
    histogram = histogram_of([0.01, 0.5, 0.705, 0.71, 0.715], THRESHOLDS)
    assert histogram.totals == {"ham": 1, "unsure": 3, "spam": 1}
    assert histogram.bars[-2:] == [
        Bar("unsure", pytest.approx(0.7), count=2, beneath=0),
        Bar("spam", pytest.approx(0.7), count=1, beneath=2),
    ]
    assert histogram.top == 4


@given(st.lists(st.floats(0, 1)))
def test_every_score_is_in_one_bar_and_no_bar_leaves_the_chart(scores):
    histogram = histogram_of(scores, THRESHOLDS)
    assert sum(bar.count for bar in histogram.bars) == len(scores)
    assert all(bar.beneath + bar.count <= histogram.top for bar in histogram.bars)


@pytest.mark.parametrize(
    ("text", "weights", "marked"),
    [
        ("FREE freedom, $5", {"free": 1, "$": -1}, ["FREE", "$"]),
        ("«Été»—été", {"été": 1}, ["Été", "été"]),
        ("a fr\u200bee Straße", {"free": 1, "strasse": 1}, ["fr\u200bee", "Straße"]),
        ("今天免费发票", {"免费": 1}, ["免费"]),
        ("x" * 40, {"x" * 32: 1}, ["x" * 40]),
        ("faint strong", {"faint": 0.01, "strong": 1}, ["strong"]),
    ],
)
def test_words_are_marked_as_they_were_written(text, weights, marked):
    assert [piece.text for piece in highlight(text, weights, 1) if piece.level] == marked


@given(st.text(), st.dictionaries(st.text(max_size=2), st.floats(-2, 2)))
def test_highlighting_leaves_the_text_as_it_is(text, weights):
    pieces = highlight(text, weights, 1)
    assert "".join(piece.text for piece in pieces) == text
    assert all(0 <= piece.level <= LEVELS for piece in pieces)
