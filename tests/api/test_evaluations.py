import pytest
from sklearn.metrics import roc_auc_score

from tests.support.made_up import about, mbox

HAM = about("garden", "meeting", count=25) + about("garden", "offer", "meeting", count=5)
SPAM = about("offer", "casino", count=15) + about("casino", "meeting", "offer", count=5)
PATH = "/v1/users/alice/evaluations"


@pytest.fixture
def labels(api):
    api.add_public_mail()
    api.upload("alice", HAM + SPAM)
    api.train(method="nbm")
    ids = [item["id"] for item in api.classify("alice", HAM + SPAM)]
    return dict(zip(ids, ["ham"] * 30 + ["spam"] * 20, strict=True))


def test_the_figures_are_those_of_the_served_scores(api, labels):
    result = api.ok("POST", PATH, json={"labels": labels})
    truth = [label == "spam" for label in labels.values()]
    for model, user in (("personal", "alice"), ("base", "nobody")):
        items = api.classify(user, HAM + SPAM)
        assert result[model]["auc"] == roc_auc_score(truth, [item["score"] for item in items])
        caught = sum(item["verdict"] == "spam" for item in items[30:])
        assert result[model]["confusion"]["true_positives"] == caught


def test_labelled_mail_gives_the_same_as_ids_and_nothing_is_stored(api, labels):
    before = api.ok("GET", "/v1/users/alice")
    files = {"spam": ("spam.mbox", mbox(SPAM + SPAM[:1])), "ham": ("ham.mbox", mbox(HAM))}
    assert api.ok("POST", PATH, files=files) == api.ok("POST", PATH, json={"labels": labels})
    assert api.ok("GET", "/v1/users/alice") == before


def test_what_the_user_labelled_and_what_is_not_stored_is_left_out(api, labels):
    api.upload("alice", SPAM[:3], label="spam")
    result = api.ok("POST", PATH, json={"labels": labels | {"m1-unknown": "ham"}})
    assert [result[count] for count in ("spam", "ham", "labelled", "unusable")] == [17, 30, 3, 1]


def test_ham_alone_gives_the_share_lost(api, labels):
    figures = api.ok("POST", PATH, json={"labels": dict.fromkeys(labels, "ham")})["personal"]
    lost = sum(item["verdict"] == "spam" for item in api.scores("alice")) / len(labels)
    low, high = figures["ham_lost_interval"]
    assert 0 < low < figures["ham_lost"] == lost < high
    assert figures["auc"] is None


def test_spam_alone_is_explained(api, labels):
    spam = {id: label for id, label in labels.items() if label == "spam"}
    assert "20 spam and 0 ham" in api.problem(422, "POST", PATH, json={"labels": spam})
    assert "labels" in api.problem(422, "POST", PATH, json={"labels": {"x": "junk"}})


def test_the_mean_over_users(api, labels):
    flipped = {id: "ham" if label == "spam" else "spam" for id, label in labels.items()}
    for name in ("bob", "carol"):
        api.upload(name, HAM + SPAM)
    api.train(method="nbm")
    body = {"users": {"alice": labels, "bob": flipped, "carol": dict.fromkeys(labels, "ham")}}
    result = api.ok("POST", "/v1/evaluations", json=body)
    assert result["mean"]["personal"]["auc"] == pytest.approx(0.5)
    assert (list(result["users"]), list(result["skipped"])) == (["alice", "bob"], ["carol"])
