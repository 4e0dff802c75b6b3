import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.metrics import f1_score
from sklearn.preprocessing import scale

from tests.tpn2.samples import documents, points
from tpn2 import KernelNB, PositiveMultinomialNB, PositiveNB

LEARNERS = [
    PositiveMultinomialNB(0.3),
    PositiveNB(0.3),
    PositiveNB(0.3, density="kernel"),
    PositiveNB(0.3, nominal_features=[0, 2]),
    KernelNB(),
]
quick = settings(max_examples=20, derandomize=True, deadline=None)
LABELS = np.array([1, 1, 1, 0, 0, 0])


def test_multinomial_by_hand():
    # p(w|1) = (5, 2, 1) / 8. Half of U's 16 words are positives': R = (4 - 5, 6 - 2, 6 - 1),
    # clipped to (0, 4, 5) and rescaled to sum to 8.
    model = PositiveMultinomialNB(0.5, alpha=1).fit([[4, 1, 0], [4, 6, 6]], [1, 0])
    negative = (1 + np.array([0, 4, 5]) * 8 / 9) / 11
    assert np.exp(model.coef_[0]) == pytest.approx(np.array([5, 2, 1]) / 8 / negative)
    assert model.predict_proba([[1, 0, 0]])[0, 1] == pytest.approx(55 / 63)


def test_empty_columns_change_no_score():
    X, y, _ = documents(10, 10, 20)
    wide = PositiveMultinomialNB().fit(np.pad(X, [(0, 0), (0, 500)]), y)
    scores = wide.decision_function(np.pad(X, [(0, 0), (0, 500)], constant_values=1))
    assert scores == pytest.approx(PositiveMultinomialNB().fit(X, y).decision_function(X))


def test_a_few_positives_are_not_drowned_by_a_large_vocabulary():
    random = np.random.default_rng(0)
    common = 1 / np.arange(1, 5001)
    topics = np.array([common * random.gamma(0.5, size=5000) for _ in range(2)])
    truth = np.repeat([1, 0], [150, 350])
    X = random.multinomial(20, (topics / topics.sum(axis=1, keepdims=True))[truth])
    y = np.arange(500) < 30
    assert PositiveMultinomialNB().fit(X, y).predict(X[30:150]).mean() > 0.6


def test_nominal_by_hand():
    # p(x|1) = (3, 1) / 4. R = (2 - 1.5, 2 - 0.5), so p(x|0) = (1.5, 2.5) / 4.
    model = PositiveNB(0.5, nominal_features=[0]).fit([[7]] * 4 + [[9]] * 2, [1, 1, 0, 0, 0, 0])
    assert np.exp(model.decision_function([[7], [9], [8], [10]])) == pytest.approx([2, 0.4, 1, 1])


def test_gaussian_against_numerical_integration():
    # P is N(2, 1) and U is N(0, 4).
    model = PositiveNB(0.4, alpha=1e-9, var_smoothing=0).fit([[1], [3], [-2], [2]], [1, 1, 0, 0])
    grid, step = np.linspace(-20, 20, 40_001, retstep=True)

    def remainder(x):
        return np.maximum(0, norm.pdf(x, 0, 2) - 0.4 * norm.pdf(x, 2, 1))

    x = np.array([-1, 0, 0.5])
    odds = 0.4 * norm.pdf(x, 2, 1) / (0.6 * remainder(x) / (remainder(grid).sum() * step))
    assert np.exp(model.decision_function(x[:, None])) == pytest.approx(odds, rel=0.001)


def test_kernels_take_the_positives_out_exactly():
    # A quarter of U repeats P, with kernels of the same width, so the rest is the negative class.
    model = PositiveNB(0.25, density="kernel", alpha=1e-12)
    model.fit([[0], [0], [1]], [1, 0, 0], sample_weight=[4, 1, 3])
    odds = norm.pdf(0.3, 0, 0.5) / (3 * norm.pdf(0.3, 1, 0.5))
    assert np.exp(model.decision_function([[0.3]])) == pytest.approx(odds)


def test_kernel_nb_by_hand():
    model = KernelNB().fit([[0], [0], [0], [2], [3]], list("aaaab"))
    a = 3 * norm.pdf(1.5, 0, 0.5) + norm.pdf(1.5, 2, 0.5)
    b = norm.pdf(1.5, 3, 1)
    assert model.predict_proba([[1.5]])[0] == pytest.approx([a / (a + b), b / (a + b)])


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
@quick
@given(arrays(float, (10, 3), elements=st.floats(0, 1e6)))
def test_probabilities_are_in_range(learner, X):
    probabilities = clone(learner).fit(X[:6], LABELS).predict_proba(X)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
@quick
@given(
    arrays(int, (6, 3), elements=st.integers(0, 5), fill=st.nothing()),
    arrays(int, 6, elements=st.integers(1, 4), fill=st.nothing()),
)
def test_weights_equal_repeats(learner, X, times):
    weighted = clone(learner).fit(X, LABELS, times)
    repeated = clone(learner).fit(X.repeat(times, axis=0), LABELS.repeat(times))
    assert weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
@pytest.mark.parametrize("forgetting", [0, 0.25])
def test_batches_equal_one_fit_in_which_older_rows_weigh_less(learner, forgetting):
    X, y, _ = documents(15, 10, 20)
    model = clone(learner).set_params(forgetting=forgetting)
    for rows in np.split(np.arange(45), 3):  # the first batch has positives only
        assert np.isfinite(model.partial_fit(X[rows], y[rows], [0, 1]).predict_proba(X)).all()
    weight = np.repeat((1 - forgetting) ** np.array([2, 1, 0]), 15)
    assert model.predict_proba(X) == pytest.approx(
        clone(learner).fit(X, y, weight).predict_proba(X)
    )


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
def test_a_batch_with_a_new_label_is_refused(learner):
    X, y, _ = documents(5, 5, 5)
    with pytest.raises(ValueError, match=r"y holds \[2\]"):
        clone(learner).partial_fit(X, y).partial_fit(X, y + 1)


def test_forgetting_follows_drift():
    X, y, truth = documents(30, 20, 50)
    steady, forgetful = PositiveMultinomialNB(0.3), PositiveMultinomialNB(0.3, forgetting=0.5)
    for batch in [X] * 10 + [X[:, ::-1]] * 3:
        steady.partial_fit(batch, y)
        forgetful.partial_fit(batch, y)
    assert steady.score(X[:, ::-1], truth) < 0.5 < 0.95 < forgetful.score(X[:, ::-1], truth)


@pytest.mark.parametrize("share", [0.1, 0.3, 0.6])
@pytest.mark.parametrize(("prior", "within"), [("iterative", 0.03), ("combined", 0.13)])
@pytest.mark.parametrize(
    ("learner", "sample"), [(PositiveMultinomialNB, documents), (PositiveNB, points)]
)
def test_a_known_prior_is_recovered(learner, sample, prior, within, share):
    X, y, _ = sample(300, round(400 * share), round(400 * (1 - share)))
    assert learner(prior, random_state=0).fit(X, y).prior_ == pytest.approx(share, abs=within)


@pytest.mark.parametrize("prior", ["naive", "search"])
@pytest.mark.parametrize(
    ("learner", "sample"), [(PositiveMultinomialNB, documents), (PositiveNB, points)]
)
def test_the_rougher_priors_classify_well(learner, sample, prior):
    X, y, truth = sample(300, 120, 280)
    assert learner(prior, random_state=0).fit(X, y).score(X, truth) > 0.95


def test_an_estimated_prior_comes_from_the_first_batch():
    model = PositiveMultinomialNB("iterative").partial_fit(*documents(50, 10, 40)[:2])
    assert model.partial_fit(*documents(50, 40, 10)[:2]).prior_ == pytest.approx(0.2)
    with pytest.raises(ValueError, match="estimated from the first batch"):
        PositiveMultinomialNB("iterative").partial_fit([[1, 0]], [1], classes=[0, 1])


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (PositiveNB(1.0), "prior"),
        (PositiveNB("guess"), "iterative"),
        (PositiveNB(nominal_features=[99]), "nominal_features"),
        (KernelNB(forgetting=1), "forgetting"),
    ],
)
def test_a_bad_parameter_is_named(learner, cause):
    with pytest.raises(ValueError, match=cause):
        learner.fit(*documents(5, 5, 5)[:2])


@pytest.mark.parametrize("learner", [KernelNB(), PositiveNB(0.1, density="kernel")], ids=str)
def test_kernels_learn_nothing_from_a_value_that_every_row_has(learner):
    X, y = np.linspace(-2, 2, 40)[:, None], np.arange(40) >= 36
    blank = np.hstack([X, np.zeros((40, 30))])
    expected = clone(learner).fit(X, y).predict_proba(X)
    assert clone(learner).fit(blank, y).predict_proba(blank) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("learner", "labelled"), [(KernelNB(), 1), (PositiveNB(0.07, density="kernel"), 0.3)], ids=str
)
def test_kernels_find_a_rare_digit_among_repeated_pixels(learner, labelled):
    pixels, digits = load_digits(return_X_y=True)
    X, is_three = scale(pixels), digits == 3
    y = is_three & (np.random.default_rng(0).random(len(X)) < labelled)
    assert f1_score(is_three[1::2], clone(learner).fit(X[::2], y[::2]).predict(X[1::2])) > 0.6
