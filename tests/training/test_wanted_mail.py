"""Wanted mail of kinds and languages that a mailbox lacks. All of it is model-written."""

import numpy as np
import pytest

from mailtailor.features.starter import STARTER_FILES, read_starter
from mailtailor.training.methods.inputs import SPAM, UNLABELLED, Background, Mailbox, Public
from mailtailor.training.methods.registry import learn
from scripts.build_modern import WRITTEN, read_mbox


def written(*patterns):
    paths = [path for pattern in patterns for path in sorted(WRITTEN.glob(pattern))]
    return [document for path in paths for document in read_mbox(path)]


@pytest.fixture(scope="module")
def mail():
    """What no training has seen: a sample of each kind, and all mail in Dutch."""
    notices = (f"*/ham/{kind}.mbox" for kind in ("receipts", "parcels", "travel", "codes"))
    return {
        "own": written("en/ham/lists.mbox"),
        "notices": written(*notices)[::4],
        "letters": written("*/ham/business.mbox", "*/ham/personal.mbox")[::8],
        "dutch": written("nl/ham/*.mbox"),
        "dutch spam": written("nl/spam/*.mbox"),
        "spam": written("en/spam/*.mbox")[::6],
    }


@pytest.fixture(scope="module")
def background(mail):
    hidden = {document.id for documents in mail.values() for document in documents}
    public = [d for name in STARTER_FILES for d in read_starter(name) if d.id not in hidden]
    labels = np.array([document.label == "spam" for document in public], np.int8)
    return Background(Public([document.bag for document in public], labels), {})


@pytest.mark.parametrize(
    ("ham", "spam", "notices"),
    [(0, 0, 0), (20, 10, 0), (55, 100, 0), (55, 100, 60)],
    ids=["new user", "30 messages", "first contact", "notices in the mailbox"],
)
def test_wanted_mail_is_kept_while_spam_is_caught(background, mail, ham, spam, notices):
    stored = mail["own"][:ham] + mail["spam"][::2][:spam] + mail["notices"][::2][:notices]
    mailbox = Mailbox(1, [d.bag for d in stored], np.full(len(stored), UNLABELLED, np.int8))
    model = learn("adaptive", {}, background, mailbox).model
    assert model.is_base == (not stored)
    check(model, mail)


def test_years_of_junk_do_not_condemn_a_first_receipt(background, mail):
    later = {document.id for document in mail["spam"][1::2]}
    junk = [document for document in written("*/spam/*.mbox") if document.id not in later][::3]
    labels = np.array([UNLABELLED] * len(mail["own"]) + [SPAM] * len(junk), np.int8)
    mailbox = Mailbox(1, [document.bag for document in mail["own"] + junk], labels)
    check(learn("adaptive", {}, background, mailbox).model, mail)


def check(model, mail):
    def junked(documents):
        margins = model.margins([document.bag for document in documents])
        return np.mean(margins > model.thresholds.spam_above(0.005))

    # This ham was written to share the topics of spam, and is harder than real mail.
    assert junked(mail["notices"] + mail["letters"] + mail["dutch"]) <= 0.03
    assert junked(mail["spam"][1::2]) > 0.5
