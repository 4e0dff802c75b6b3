"""Nothing that a method should not know reaches its training."""

from pathlib import Path

import numpy as np
import pytest

from mailtailor.comparing.comparison import compare
from mailtailor.comparing.estimators import RECIPES
from mailtailor.comparing.folds import count_folds, split
from mailtailor.comparing.labelled_mail import read_labelled
from mailtailor.comparing.mail_trial import MailTrial
from mailtailor.comparing.plan import Kernel, Plan, Selection, Validation
from mailtailor.comparing.table import Table
from mailtailor.comparing.table_trial import TableTrial
from mailtailor.label_file import read_labels
from mailtailor.training.methods.registry import METHODS
from tests.tpn2.samples import points

EXAMPLES = Path(__file__).parents[2] / "examples"
SEARCH = Plan(kernels=[Kernel.LINEAR, Kernel.RBF])
SELECTIONS = [Plan(selection=selection, keep=2) for selection in Selection]


@pytest.fixture(scope="module")
def mail():
    (labels,) = read_labels("", (EXAMPLES / "labels.csv").read_bytes(), "anyone").values()
    return read_labelled({None: [EXAMPLES / "mailbox.mbox"]}, labels).documents


def table_trial():
    X, _, truth = points(40, 0, 40)
    return TableTrial(Table(X, truth == 1, ""))


def outcomes_with_labels_flipped(trial, method, plan, sees_all=False):
    """As they are; with the hidden labels flipped; and with some visible ones flipped too."""
    fold = next(split(plan, trial.truth, 0.3))
    seen = fold.train if sees_all else fold.train[fold.visible]
    outcomes = [trial.run(method, fold, plan)]
    trial.truth ^= ~np.isin(np.arange(len(trial.truth)), seen)
    outcomes.append(trial.run(method, fold, plan))
    trial.truth[seen[::3]] ^= True
    outcomes.append(trial.run(method, fold, plan))
    return [(outcome.margins.tolist(), outcome.called.tolist()) for outcome in outcomes]


@pytest.mark.parametrize(
    ("method", "plan"),
    [
        *((method, Plan()) for method in METHODS if method != "biased-svm"),
        ("biased-svm", Plan(params={"C_positive": "1", "C_unlabelled": "0.1"})),
        ("roc-svm", SEARCH),
        ("tpn2", Plan(selection=Selection.FILTER, keep=50)),
        ("tpn2", Plan(selection=Selection.SVM_RFE, keep=50)),
    ],
)
def test_hidden_labels_of_mail_change_nothing(mail, method, plan):
    first, hidden, visible = outcomes_with_labels_flipped(
        MailTrial(mail[:90], mail[90:]), method, plan
    )
    assert hidden == first
    assert (visible == first) == (method in ("base", "svm", "nbm"))


@pytest.mark.parametrize(
    ("method", "plan"),
    [
        *((method, Plan()) for method in RECIPES),
        *((method, plan) for method in ("svm", "pebl") for plan in (SEARCH, *SELECTIONS)),
    ],
)
def test_hidden_labels_of_a_table_change_nothing(method, plan):
    sees_all = RECIPES[method].supervised
    first, hidden, visible = outcomes_with_labels_flipped(table_trial(), method, plan, sees_all)
    assert hidden == first
    assert visible != first


@pytest.mark.parametrize("plan", [SEARCH, *SELECTIONS])
def test_one_test_row_has_no_say_in_the_score_of_another(plan):
    trial = table_trial()
    fold = next(split(plan, trial.truth, 1))
    before = trial.run("svm", fold, plan).margins
    trial.X[fold.test[1:]] *= [100, -1, 0, 5]
    assert trial.run("svm", fold, plan).margins[0] == before[0]


def test_test_mail_is_no_part_of_the_mailbox(mail):
    trial = MailTrial(mail[:90], mail[90:])
    fold = next(split(Plan(), trial.truth, 0))
    before = trial.run("tpn2", fold, Plan()).margins
    for row in fold.test[1:]:
        trial.bags[row] = trial.bags[fold.test[0]]
    assert trial.run("tpn2", fold, Plan()).margins[0] == before[0]


@pytest.mark.parametrize("selection", [Selection.FILTER, Selection.SVM_RFE])
def test_selection_finds_nothing_in_noise(selection):
    # Selected before the split, 20 of these 1000 columns would give an AUC above 0.9.
    X = np.random.default_rng(0).normal(size=(60, 1000))
    trial = TableTrial(Table(X, np.arange(60) % 2 == 0, ""))
    plan = Plan(Validation.K_FOLD, selection=selection, keep=20)
    assert compare(trial, ["svm"], plan)[0].quality.auc < 0.7


@pytest.mark.parametrize("selection", Selection)
def test_selection_keeps_the_telling_column(selection):
    truth = np.arange(60) % 2 == 0
    X = np.random.default_rng(0).normal(size=(60, 4)) + np.outer(truth, [0, 0, 5, 0])
    trial, plan = TableTrial(Table(X, truth, "")), Plan(selection=selection, keep=1)
    fold = next(split(plan, truth, 1))
    margins = trial.run("svm", fold, plan).margins
    assert np.corrcoef(margins, X[fold.test, 2])[0, 1] == pytest.approx(1)


def test_a_message_that_is_also_public_leaves_the_public_mail(mail):
    assert len(MailTrial(mail[:90], mail[60:]).public) == len(mail) - 90


@pytest.mark.parametrize("method", ["svm", "roc-svm"])
def test_choosing_the_default_svm_gives_the_result_of_the_service(mail, method):
    trial = MailTrial(mail[:90], mail[90:])
    fold = next(split(Plan(), trial.truth, 0))
    usual, chosen = (trial.run(method, fold, plan) for plan in (Plan(), Plan(costs=[1.0])))
    assert chosen.margins == pytest.approx(usual.margins, abs=0.01)
    assert chosen.called.tolist() == usual.called.tolist()


@pytest.mark.parametrize(
    ("validation", "count"),
    [("holdout", 1), ("k-fold", 5), ("leave-one-out", 40), ("bootstrap", 5)],
)
def test_folds_keep_test_rows_apart_and_show_the_asked_share(validation, count):
    truth, plan = np.arange(40) < 10, Plan(Validation(validation))
    folds = list(split(plan, truth, 0.5))
    assert len(folds) == count_folds(plan, 40) == count
    for train, test, visible in folds:
        assert set(test) == set(range(40)) - set(train)
        assert len(set(train[visible])) == pytest.approx(len(set(train)) / 2, abs=1)
    assert not any(fold.visible.any() for fold in split(plan, truth, 0))
    assert (next(split(plan, truth, 0.5)).visible == folds[0].visible).all()
