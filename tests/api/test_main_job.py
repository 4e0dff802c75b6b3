"""Public mail and an unlabelled mailbox go in; scores and an AUC come out."""

import pytest

from mailtailor.training.methods.registry import METHODS
from tests.support.made_up import about, message

HAM = about("garden", "meeting", count=60)
SPAM = about("offer", "casino", count=40)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_ranks_a_mailbox(api, method):
    api.add_public_mail()
    assert api.upload("alice", HAM + SPAM)["added"] == 100
    api.train(method=method)

    ids = [item["id"] for item in api.classify("alice", HAM + SPAM)]
    labels = dict(zip(ids, ["ham"] * 60 + ["spam"] * 40, strict=True))
    evaluation = api.ok("POST", "/v1/users/alice/evaluations", json={"labels": labels})
    assert evaluation["personal"]["auc"] > 0.85
    assert api.ok("GET", "/v1/users/alice")["model"]["method"] == method


def test_stored_scores_are_those_of_classify(api):
    api.add_public_mail()
    api.upload("alice", HAM + SPAM[:30])
    api.train()
    api.upload("alice", SPAM[30:])

    classified = {item["id"]: item for item in api.classify("alice", HAM + SPAM)}
    stored = api.scores("alice")
    assert len(stored) == 100
    for item in stored:
        for field in ("score", "verdict", "margin", "model", "model_version"):
            assert item[field] == classified[item["id"]][field]


def test_adapting_learns_words_that_public_mail_lacks(api):
    api.add_public_mail()
    api.upload("alice", HAM + SPAM)
    api.train()
    novel = about("casino", count=10, seed=1) + about("garden", count=10, seed=1)
    scores = [item["score"] for item in api.classify("alice", novel)]
    assert min(scores[:10]) > max(scores[10:])


def test_the_starter_corpus_serves_from_the_first_request(make_api):
    api = make_api(starter=True)
    spam = message("Click here for free money! Guaranteed cash offer, order now.", "FREE MONEY")
    ham = message("I think the patch you wrote fixes the bug. Thanks, I will test it.", "Re: bug")
    first, second = api.classify("nobody", [spam, ham])
    assert first["score"] > second["score"]
    assert (first["model"], first["model_version"], second["verdict"]) == ("base", 0, "ham")
    assert api.ok("GET", "/v1/users")["items"] == []

    api.ok("DELETE", "/v1/corpora/starter")
    api.ok("DELETE", "/v1/corpora/starter-modern")
    assert make_api(starter=True).ok("GET", "/v1/corpora")["items"] == []
