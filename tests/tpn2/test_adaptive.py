import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

from tpn2 import Adaptive
from tpn2.adaptive import _sorting, familiarity, guess_labels

# Each topic has 100 words. Public mail knows the first three.
COMMON, OFFERS, MEETINGS, CASINO, GARDEN, GREEK, CHESS = range(7)
SPAM, HAM = (COMMON, OFFERS, CASINO), (COMMON, MEETINGS, GARDEN)


def mail(count, topics, seed=0):
    random = np.random.default_rng([seed, count, *topics])
    return (random.random((count, 700)) < 0.12) & np.isin(np.arange(700) // 100, topics)


PUBLIC = np.vstack([mail(400, (COMMON, OFFERS)), mail(400, (COMMON, MEETINGS))])
PUBLIC_LABELS = np.repeat([1, 0], 400)
LATER_SPAM, LATER_HAM = mail(200, SPAM, seed=1), mail(1000, HAM, seed=1)


def fit(*parts, labels=(), **params):
    """`labels` are those of the mailbox's first messages."""
    X = np.vstack([PUBLIC, *parts])
    y = np.concatenate([PUBLIC_LABELS, labels, np.full(len(X) - 800 - len(labels), -1)])
    model = Adaptive(**params, random_state=0)
    return model.fit(csr_array(X), y.astype(int), groups=np.arange(len(X)) >= 800, user=True)


@pytest.fixture(scope="module")
def model():
    return fit(mail(100, SPAM), mail(200, HAM))


@pytest.mark.parametrize("spam", [0, 15, 150, 270])
def test_any_share_of_spam_is_found_and_ham_is_kept(spam):
    model = fit(mail(spam, SPAM), mail(300 - spam, HAM))
    assert model.spam_share_ == pytest.approx(spam / 300, abs=0.02)
    assert model.predict(LATER_HAM).mean() <= 0.01
    assert model.predict(LATER_SPAM).mean() > 0.5
    assert (model.warning_ is None) == (spam > 0)


def test_the_mailbox_teaches_words_that_public_mail_lacks(model):
    margins = model.score_samples(np.vstack([mail(50, (CASINO,)), mail(50, (GARDEN,))]))
    assert roc_auc_score(np.repeat([1, 0], 50), margins) > 0.99


def test_the_stages_count_the_spam_that_each_found(model):
    assert [stage.name for stage in model.stages_] == ["first-opinion", "sorting", "final"]
    assert [stage.positives for stage in model.stages_] == pytest.approx([100] * 3, abs=10)


def test_the_less_ham_may_be_lost_the_higher_the_threshold(model):
    thresholds = model.threshold([0.00001, 0.0001, 0.005, 0.2])
    assert thresholds[0] > thresholds[1] > thresholds[2] >= thresholds[3] > 0
    strict = fit(mail(100, SPAM), mail(200, HAM), max_ham_lost=0.0001)
    assert strict.decision_function(LATER_HAM) == pytest.approx(
        model.score_samples(LATER_HAM) - thresholds[1]
    )


def test_mail_that_the_model_cannot_read_is_not_spam(model):
    letters = mail(20, (GREEK, CHESS))
    letters[:, 100] = True  # one word of spam
    assert not model.predict(np.vstack([letters, np.zeros(700)])).any()
    assert familiarity([0, 3, 30, 96], [0, 16, 96, 96]) == pytest.approx([0, 0.25, 1, 1])


@pytest.mark.parametrize(
    ("mailbox", "cause"),
    [
        (mail(0, HAM), "Too little mail"),
        (mail(5, HAM), "Too little mail"),
        (mail(200, SPAM), "looks like ham"),
        (mail(200, (GREEK, CHESS)), "unlike the corpora"),
        (np.zeros((50, 700)), "unlike the corpora"),
    ],
    ids=["empty", "tiny", "all spam", "foreign", "no words"],
)
def test_an_unsafe_mailbox_gets_a_model_of_the_known_mail_and_a_warning(mailbox, cause):
    model = fit(mailbox)
    assert cause in model.warning_
    assert (model.adapted_, model.spam_share_, model.stages_) == (False, None, [])
    assert not model.coef_[0, 300:].any()
    assert not model.predict(LATER_HAM).any()
    assert model.score_samples(LATER_SPAM).mean() > 0


def test_a_few_labels_make_a_foreign_mailbox_safe():
    spam, ham = mail(100, (GREEK,)), mail(100, (CHESS,))
    model = fit(spam[:5], ham[:5], spam[5:], ham[5:], labels=[1] * 5 + [0] * 5)
    assert model.spam_share_ == pytest.approx(0.5, abs=0.05)
    assert model.predict(mail(50, (GREEK,), seed=1)).mean() > 0.5


@pytest.mark.parametrize("label", [0, 1])
def test_a_few_labels_decide_for_a_whole_kind_of_mail(label):
    club = (COMMON, CHESS, GREEK)
    model = fit(mail(80, club), mail(50, SPAM), mail(200, HAM), labels=[label] * 10)
    assert (model.predict(mail(50, club, seed=1)) == label).mean() > 0.9
    assert model.predict(LATER_HAM).mean() <= 0.01


def test_a_few_ham_in_junk_do_not_take_the_other_ham_along():
    model = fit(mail(200, HAM), mail(50, SPAM), labels=[1] * 5)
    assert model.spam_share_ == pytest.approx(55 / 250, abs=0.02)
    assert model.predict(LATER_HAM).mean() <= 0.01


def test_a_large_mailbox_is_sorted_in_blocks(monkeypatch):
    monkeypatch.setattr(_sorting, "BLOCK", 120)
    assert fit(mail(100, SPAM), mail(200, HAM)).spam_share_ == pytest.approx(1 / 3, abs=0.02)


def test_other_mailboxes_teach_spam_whether_guessed_beforehand_or_not():
    X = np.vstack([PUBLIC, mail(100, SPAM), mail(100, (COMMON, MEETINGS, CHESS)), mail(100, HAM)])
    y, groups = np.append(PUBLIC_LABELS, [-1] * 300), np.repeat(["", "bob", "ann"], [800, 200, 100])
    labels, weight = guess_labels(X[:1000], y[:1000], groups=groups[:1000], random_state=0)
    assert (labels[800:] == np.repeat([1, 0], 100)).mean() > 0.98
    for given in ((y, None), (np.append(labels, y[1000:]), np.append(weight, np.ones(100)))):
        model = Adaptive(random_state=0).fit(X, *given, groups=groups, user="ann")
        assert model.coef_[0, 300:400].mean() > 0


def test_an_unsafe_mailbox_teaches_others_nothing():
    X, y = np.vstack([PUBLIC, mail(100, (GREEK,))]), np.append(PUBLIC_LABELS, [-1] * 100)
    _, weight = guess_labels(X, y, groups=y == -1, random_state=0)
    assert weight.tolist() == [1] * 800 + [0] * 100


def test_a_seed_gives_the_same_model_from_dense_and_sparse_rows(model):
    X = np.vstack([PUBLIC, mail(100, SPAM), mail(200, HAM)])
    dense = Adaptive(random_state=0).fit(X, np.append(PUBLIC_LABELS, [-1] * 300))
    assert dense.decision_function(LATER_HAM) == pytest.approx(model.decision_function(LATER_HAM))


def test_the_users_labels_cannot_stand_in_for_public_mail():
    with pytest.raises(ValueError, match="two classes"):
        Adaptive().fit(np.eye(3), [1, 0, -1], groups=["", "ann", "ann"], user="ann")
