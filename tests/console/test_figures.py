"""The histogram's bars and the highlighted words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor.console.charts import Column, bar_chart
from mailtailor.console.highlights import LEVELS, highlight
from mailtailor.console.histogram import histogram_of
from mailtailor.profiles.summaries import Thresholds
from mailtailor.reports.spamminess import spamminess
from mailtailor.scoring.scorers import score_of

THRESHOLDS = Thresholds(score_of(0), score_of(0.25), max_ham_lost=0.005)


@pytest.mark.parametrize(
    ("margin", "threshold", "shown"),
    [(0.4, 0.25, 15), (0.4, 0.9, -50), (-1, 0.25, -125), (0.2501, 0.25, 1), (0.25, 0.25, 0)],
)
def test_spamminess_is_above_zero_for_spam_alone(margin, threshold, shown):
    assert spamminess(score_of(margin), score_of(threshold)) == shown


def test_the_histogram_stacks_verdicts_and_draws_a_labelled_message_by_its_words():
    margins = [-0.95, 0.1, 0.25, 0.2501, 0.3, 0.3 - 1000]
    histogram = histogram_of([score_of(margin) for margin in margins], THRESHOLDS)
    assert histogram.totals == {"ham": 2, "unsure": 2, "spam": 2}
    *_, below, ham, spam = histogram.chart.bars
    assert (below.tone, ham.tone, spam.tone) == ("unsure", "ham", "spam")
    assert spam.title == "+1 to +5: 1 ham, 2 spam"
    assert below.x + below.width < histogram.spam_above < spam.x == ham.x
    assert (ham.y, spam.y, histogram.chart.top) == (0.75, 0.25, 4)


@given(st.lists(st.floats(-400, 400)))
def test_every_score_is_counted_once_and_no_bar_leaves_the_chart(margins):
    histogram = histogram_of([score_of(margin) for margin in margins], THRESHOLDS)
    assert sum(histogram.totals.values()) == len(margins)
    assert all(0 <= b.x < b.x + b.width <= 1 and b.y >= 0 for b in histogram.chart.bars)
    assert 0 < histogram.ham_below <= histogram.spam_above < 1


def test_one_message_shows_beside_thousands():
    few, many = bar_chart([Column("a", {"ham": 1}), Column("b", {"ham": 9000})], []).bars
    assert few.height > 0.01
    assert many.height == 1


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
