import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from mailtailor.evaluation.metrics import MOST_ROC_POINTS, Confusion, mean_of, measure

TRUTH = [True, True, True, False, False, False]
SCORES = [0.9, 0.8, 0.4, 0.7, 0.4, 0.1]


def test_six_messages_worked_by_hand():
    quality = measure(TRUTH, SCORES, ["spam", "spam", "unsure", "spam", "unsure", "ham"])
    assert quality.auc == pytest.approx(7.5 / 9)  # the tie counts half
    assert quality.gini == pytest.approx(6 / 9)
    assert quality.confusion == Confusion(2, 1, 1, 2, unsure_spam=1, unsure_ham=1)
    for figure in ("precision", "recall", "specificity", "f1", "caught_at_1pct"):
        assert getattr(quality, figure) == pytest.approx(2 / 3)


def test_precision_is_undefined_when_nothing_is_called_spam():
    cautious, bold = measure(TRUTH, SCORES, ["ham"] * 6), measure(TRUTH, SCORES, ["spam"] * 6)
    assert (cautious.precision, cautious.f1) == (None, 0)
    mean = mean_of([cautious, bold])
    assert (mean.precision, mean.recall) == (0.5, 0.5)


def test_spam_caught_at_a_loss_of_ham():
    scores = [*range(1000), 989.5, 998.5, 2000, -1]
    quality = measure([False] * 1000 + [True] * 4, scores, ["ham"] * 1004)
    assert (quality.caught_at_1pct, quality.caught_at_0_1pct) == (0.75, 0.5)
    assert len(quality.roc) <= MOST_ROC_POINTS
    assert {0.001, 0.002} <= {point.ham_lost for point in quality.roc}  # the end that matters


def test_the_interval_is_that_of_a_plain_bootstrap():
    random = np.random.default_rng(1)
    spam, ham = random.normal(1, size=60).round(1), random.normal(size=90).round(1)
    truth = [True] * 60 + [False] * 90
    aucs = [
        roc_auc_score(truth, [*random.choice(spam, 60), *random.choice(ham, 90)])
        for _ in range(400)
    ]
    interval = measure(truth, [*spam, *ham], ["ham"] * 150).auc_interval
    assert interval == pytest.approx(np.quantile(aucs, [0.025, 0.975]), abs=0.015)


scores = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=1, max_size=20)


@settings(max_examples=20)
@given(scores, scores)
def test_each_roc_point_is_what_its_threshold_gives(spam, ham):
    truth = [True] * len(spam) + [False] * len(ham)
    roc = measure(truth, spam + ham, ["ham"] * len(truth)).roc
    assert [(p.ham_lost, p.spam_caught) for p in (roc[0], roc[-1])] == [(0, 0), (1, 1)]
    for point in roc:
        assert point.ham_lost == np.mean(np.array(ham) >= point.threshold)
        assert point.spam_caught == np.mean(np.array(spam) >= point.threshold)
