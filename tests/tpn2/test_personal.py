import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, normalize

from tests.tpn2.samples import office
from tpn2 import TPN2, Stage
from tpn2.personal import _Pool


def fit(X, y, groups, user="ann", weight=None, **params):
    return TPN2(random_state=0, **params).fit(X, y, weight, groups=groups, user=user)


def test_adapting_beats_public_mail_on_later_mail():
    model = fit(*office()[:3])
    X, _, groups, truth = office(seed=1)
    own = groups == "ann"
    first, second, third = model.staged_decision_function(X[own])
    assert roc_auc_score(truth[own], first) < 0.95
    assert roc_auc_score(truth[own], second) > 0.98
    assert roc_auc_score(truth[own], third) > 0.98
    assert (third == model.decision_function(X[own])).all()


def test_stages_by_hand():
    # |E| = 2 * 2 + 2 and |POS| = 2, so pi = (6 * 0.5 - 2) / 4.
    X = [[3, 0], [0, 3], [3, 0], [0, 3], [0, 3], [0, 3]]
    model = fit(X, [1, 0, -1, -1, -1, -1], ["", "", "ann", "ann", "bob", "bob"], C=10)
    assert model.stages_ == [Stage("nbm", 1, 1), Stage("nbmp", 1, 1, 0.25), Stage("pebl", 1, 1)]


def test_the_model_is_linear_in_scaled_rows():
    X, y, groups, _ = office()
    model = fit(X, y, groups)
    margins = normalize(X * model.scale_) @ model.coef_[0] + model.intercept_
    assert model.decision_function(X) == pytest.approx(margins)


def test_a_model_leans_to_its_user_unless_w_is_1():
    X, y, groups, _ = office()
    ann, bob = fit(X, y, groups, "ann").coef_[0], fit(X, y, groups, "bob").coef_[0]
    assert ann[40:60].sum() < bob[40:60].sum()
    assert bob[60:80].sum() < ann[60:80].sum()
    assert (fit(X, y, groups, "ann", w=1).coef_ == fit(X, y, groups, "bob", w=1).coef_).all()


def test_own_labels_stay_on_their_side():
    X, y, groups, truth = office()
    wanted = (groups == "ann") & (truth == 1)
    model = fit(X, np.where(wanted, 0, y), groups, w=10)
    assert model.stages_[1].positives <= (groups != "public").sum() - wanted.sum()
    assert not model.predict(X[wanted]).any()
    assert fit(X, y, groups, w=10).predict(X[wanted]).mean() > 0.9


def test_weights_equal_repeats():
    X, y, groups, _ = office()
    times = np.random.default_rng(0).integers(0, 4, len(y))
    rows = np.arange(len(y)).repeat(times)
    repeated = fit(X[rows], y[rows], groups[rows]).decision_function(X)
    assert fit(X, y, groups, weight=times).decision_function(X) == pytest.approx(repeated, abs=0.01)


def test_sparse_equals_dense_and_the_input_is_left_alone():
    X, y, groups, _ = office()
    dense, weight = X.toarray(), np.ones(len(y))
    assert fit(dense, y, groups, weight=weight).coef_ == pytest.approx(fit(X, y, groups).coef_)
    assert (dense == office()[0].toarray()).all()
    assert (X.toarray() == dense).all()
    assert (weight == 1).all()


def test_empty_columns_change_no_score_and_are_never_filled():
    X, y, groups, _ = office(size=4000)
    wide = csr_array((X.data, X.indices, X.indptr), shape=(len(y), 2**20))  # 67 GB if dense
    for narrow_scores, wide_scores in zip(
        fit(X, y, groups).staged_decision_function(X),
        fit(wide, y, groups).staged_decision_function(wide),
        strict=True,
    ):
        np.testing.assert_allclose(wide_scores, narrow_scores, atol=1e-6)


@pytest.mark.parametrize(
    "mailbox",
    [[], [[1, 0]], [[0, 1]], [[1, 0]] * 30, [[0, 1]] * 30, [[0, 0]]],
    ids=["empty", "one spam", "one ham", "no U", "no POS", "no words"],
)
def test_a_mailbox_that_cannot_be_split_leans_on_public_mail(mailbox):
    X, y = [[1, 0], [0, 1]] * 50 + mailbox, [1, 0] * 50 + [-1] * len(mailbox)
    model = fit(X, y, ["public"] * 100 + ["ann"] * len(mailbox))
    assert model.stages_[1].rounds == 0
    assert [(s > 0).tolist() for s in model.staged_decision_function(X[:2])] == [[True, False]] * 3


def test_a_cycle_ends_the_loop(monkeypatch):
    X, y, groups, truth = office()
    turns = iter([truth[40:] == 1, truth[40:] == 0] * 20)
    monkeypatch.setattr(_Pool, "called_spam", lambda pool, scores, at_most=1: next(turns))
    assert fit(X, y, groups).stages_[1].rounds == 2


def test_pos_holds_no_more_than_the_share_p():
    X, y, groups, _ = office()
    stages = fit(X, y, groups, w=1, p=0.1).stages_
    assert [stage.positives for stage in stages[:2]] == pytest.approx([12, 12], abs=1)


def test_rounds_are_capped():
    assert [stage.rounds for stage in fit(*office()[:3], max_iter=1).stages_] == [1, 1, 1]


def test_a_pipeline_passes_the_user_on():
    X, y, groups, _ = office()
    with config_context(enable_metadata_routing=True):
        model = TPN2(random_state=0).set_fit_request(groups=True, user=True)
        make_pipeline(Binarizer(), model).fit(X * 3, y, groups=groups, user="ann")
    assert (model.coef_ == fit(X, y, groups).coef_).all()


def test_bad_input_is_named():
    X, y, groups, _ = office()
    with pytest.raises(ValueError, match="needs groups"):
        fit(X, y, None)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        fit(X, y, groups[1:])
    with pytest.raises(ValueError, match="two classes"):
        fit(X, np.where(y == 0, 1, y), groups)
    with pytest.raises(ValueError, match="'p' parameter"):
        fit(X, y, groups, p=1)
