import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

from tpn2 import Adaptive
from tpn2.adaptive import Parameters, _pseudo_labels, familiarity, fit_base, guess_labels, milder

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


def test_evidence_from_little_public_mail_never_overrules_the_personal_model(model):
    X = np.vstack([PUBLIC[350:450], mail(100, SPAM), mail(200, HAM)])
    poor = Adaptive(random_state=0).fit(X, np.append(PUBLIC_LABELS[350:450], [-1] * 300))

    def added(fitted):
        return fitted.score_samples(LATER_SPAM) - fitted.personal_.margins(csr_array(LATER_SPAM))

    assert poor.adapted_
    assert added(poor).max() == pytest.approx(Parameters().unsure_width)
    assert added(model).max() > Parameters().unsure_width + 0.01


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


def test_familiarity_falls_with_the_share_of_known_words():
    assert familiarity([0, 3, 30, 96], [0, 16, 96, 96]) == pytest.approx([0, 0.25, 1, 1])


@pytest.mark.parametrize("size", [30, 300])
def test_mail_unlike_the_mailbox_is_not_spam(size):
    model = fit(mail(size // 3, SPAM), mail(2 * size // 3, (COMMON, GARDEN)))
    assert model.adapted_
    for topics in [(COMMON,), (COMMON, MEETINGS), (COMMON, CHESS), (GREEK,)]:
        assert model.predict(mail(400, topics, seed=1)).mean() <= 0.005
    assert model.predict(LATER_SPAM).mean() > 0.9


def test_a_campaign_that_passes_for_ham_ranks_above_the_real_ham():
    text = mail(1, (COMMON, GREEK, CHESS))
    text[0, 200:203] = True  # a few words of ham
    campaign = text & (np.random.default_rng(0).random((150, 700)) < 0.9)
    model = fit(campaign[:120], mail(200, HAM))
    assert model.spam_share_ < 0.1
    margins = model.score_samples(np.vstack([campaign[120:], LATER_HAM]))
    assert roc_auc_score(np.repeat([1, 0], [30, 1000]), margins) > 0.99
    assert not model.predict(campaign[120:]).any()


@given(*[st.floats(-5, 5)] * 3)
def test_a_margin_passes_only_if_both_opinions_do(personal, evidence, rise):
    margin = milder(personal, evidence, leak=0.2, support=0.3)
    assert (margin > 0) == (evidence > 0 and personal + 0.3 * evidence > 0)
    assert milder(personal + abs(rise), evidence + abs(rise), leak=0.2, support=0.3) >= margin


def test_embeddings_carry_what_is_learnt_to_words_that_public_mail_lacks():
    meanings = np.eye(5, dtype=np.float32)[[0, 1, 2, 1, 2, 3, 4]].repeat(100, axis=0)
    unseen = np.vstack([mail(20, (CASINO,)), mail(20, (GARDEN,))])
    assert np.ptp(fit_base(PUBLIC, PUBLIC_LABELS).margins(csr_array(unseen))) == 0
    margins = fit_base(PUBLIC, PUBLIC_LABELS, embeddings=meanings).margins(csr_array(unseen))
    assert margins[:20].min() > 0 > margins[20:].max()


def test_sent_mail_is_no_part_of_the_share_of_spam():
    X = np.vstack([PUBLIC, mail(100, SPAM), mail(300, HAM)])
    y = np.concatenate([PUBLIC_LABELS, [-1] * 200, [0] * 200])
    rows = np.arange(len(y))
    model = Adaptive(random_state=0).fit(X, y, groups=rows >= 800, user=True, sent=rows >= 1000)
    assert model.spam_share_ == pytest.approx(0.5, abs=0.02)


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
    monkeypatch.setattr(_pseudo_labels, "BLOCK", 120)
    assert fit(mail(100, SPAM), mail(200, HAM)).spam_share_ == pytest.approx(1 / 3, abs=0.02)


def test_other_mailboxes_teach_spam_whether_guessed_beforehand_or_not():
    X = np.vstack([PUBLIC, mail(100, SPAM), mail(100, (COMMON, MEETINGS, CHESS)), mail(100, HAM)])
    y, groups = np.append(PUBLIC_LABELS, [-1] * 300), np.repeat(["", "bob", "ann"], [800, 200, 100])
    labels, weight = guess_labels(X[:1000], y[:1000], groups=groups[:1000], random_state=0)
    assert (labels[800:] == np.repeat([1, 0], 100)).mean() > 0.98
    for known in ((y, None), (np.append(labels, y[1000:]), np.append(weight, np.ones(100)))):
        model = Adaptive(random_state=0).fit(X, *known, groups=groups, user="ann")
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
