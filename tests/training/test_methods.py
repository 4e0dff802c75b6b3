"""What the methods' models do with mail, apart from the service."""

import csv
import mailbox
from pathlib import Path

import numpy as np
import pytest

from mailtailor.features import starter
from mailtailor.features.matrix import presence
from mailtailor.features.reading import read_messages
from mailtailor.scoring import model_format
from mailtailor.training.methods.base import base_model
from mailtailor.training.methods.inputs import UNLABELLED, Background, Mailbox, Public
from mailtailor.training.methods.registry import learn
from tests.support.made_up import about, message
from tpn2 import Adaptive

EXAMPLES = Path(__file__).parents[2] / "examples"


def bags(mail):
    return [document.bag for document in read_messages(mail)]


def unlabelled(bags):
    return Mailbox(1, bags, np.full(len(bags), UNLABELLED, np.int8))


def called_spam(model, bags):
    return model.margins(bags) > model.thresholds.spam_above(0.005)


PUBLIC = bags(about("offer", count=60) + about("meeting", count=60))
BACKGROUND = Background(Public(PUBLIC, np.repeat([1, 0], 60).astype(np.int8), is_mail=False), {})
MAILBOX = unlabelled(bags(about("garden", "meeting", count=30) + about("offer", count=20, seed=1)))
FOREIGN = bags([message("offer1 offer2 " + " ".join(f"λέξη{n}" for n in range(40)))])


@pytest.mark.parametrize("method", ["adaptive", "base", "svm", "nbm", "s-em"])
def test_thresholds_catch_spam_and_keep_ham_and_foreign_mail(method):
    model = learn(method, {}, BACKGROUND, MAILBOX).model
    assert called_spam(model, bags(about("offer", count=50, seed=2))).mean() > 0.5
    assert not called_spam(model, bags(about("garden", "meeting", count=50, seed=2))).any()
    assert not called_spam(model, FOREIGN).any()


def test_the_stored_model_scores_as_the_estimator_and_its_terms_add_up():
    base = model_format.base_from_bytes(model_format.base_to_bytes(base_model(BACKGROUND.public)))
    learned = learn("adaptive", {}, BACKGROUND, MAILBOX).model
    model = model_format.from_bytes(model_format.to_bytes(learned), lambda: base)
    assert model.margins(MAILBOX.bags).tolist() == learned.margins(MAILBOX.bags).tolist()
    data = BACKGROUND.training_set(MAILBOX, guessed=True)
    fitted = Adaptive(random_state=0).fit(data.X, data.y)
    expected = fitted.score_samples(presence(MAILBOX.bags, data.columns))
    assert model.margins(MAILBOX.bags) == pytest.approx(expected, abs=0.02)
    mail = [*MAILBOX.bags, *FOREIGN]
    assert [model.terms(bag).sum() for bag in mail] == pytest.approx(model.margins(mail), abs=1e-6)


def test_the_example_mailbox_is_sorted_well_with_the_starter_corpus():
    public = [each for name in starter.STARTER_FILES for each in starter.read_starter(name)]
    labels = np.array([document.label == "spam" for document in public], np.int8)
    background = Background(Public([document.bag for document in public], labels), {})
    box = mailbox.mbox(EXAMPLES / "mailbox.mbox", create=False)
    mail = read_messages([box.get_bytes(key) for key in box.iterkeys()])
    box.close()
    truth = dict(row[:2] for row in csv.reader((EXAMPLES / "labels.csv").read_text().splitlines()))
    spam = np.array([truth[document.id] == "spam" for document in mail])

    own = unlabelled([document.bag for document in mail])
    learned = learn("adaptive", {}, background, own)
    assert learned.warning is None
    assert learned.spam_share == pytest.approx(spam.mean(), abs=0.05)
    assert not called_spam(learned.model, own.bags)[~spam].any()
    assert called_spam(learned.model, own.bags)[spam].mean() > 0.7


def test_the_base_model_is_fitted_again_only_if_the_corpora_differ():
    def base_of(labels, ham="garden"):
        mail = about("casino", count=2) + about(ham, count=2)
        return base_model(Public(bags(mail), np.array(labels, np.int8)))

    first = base_of([1, 1, 0, 0])
    assert base_of([1, 1, 0, 0]) is first
    assert (relabelled := base_of([0, 0, 1, 1])) is not first
    assert base_of([0, 0, 1, 1], ham="office") is not relabelled
