"""One plain message takes a short cut, which must never show in the answer."""

import pytest

from tests.support.fixtures import running_api
from tests.support.made_up import about

MAIL = about("garden", "meeting", count=20) + about("offer", count=10)
ONE = {"Content-Type": "message/rfc822"}


@pytest.fixture
def alice(api):
    api.add_public_mail()
    api.upload("alice", MAIL)
    api.train(method="nbm")
    return api


def answer(api, user="alice", mail=MAIL[0], key=None):
    """The same by the short cut and, with an option that changes nothing, by the ordinary route."""
    short, ordinary = (
        api.http.post(
            f"/v1/users/{user}/classify{query}",
            content=mail,
            headers=ONE | {"X-Request-Id": "same"} | (key or {}),
        )
        for query in ("", "?explain=false")
    )
    assert (short.status_code, short.headers) == (ordinary.status_code, ordinary.headers)
    assert short.json() == ordinary.json()
    return short.json()["items"][0] if short.is_success else short.status_code


def test_scores(alice):
    assert answer(alice, "Alice+news")["model"] == "personal"
    assert answer(alice, "nobody")["model"] == "base"
    emlx = b"%d\n%s" % (len(MAIL[0]), MAIL[0])
    assert answer(alice, mail=emlx) == answer(alice)


def test_refusals(alice):
    alice.upload("bob", MAIL)
    rows = {"content": "0 1:1\n", "headers": {"Content-Type": "text/x-svmlight"}}
    alice.ok("POST", "/v1/users/numbers/mailbox", **rows)
    assert answer(alice, mail=b"%PDF-1.7") == answer(alice, mail=b"+1 3:1\n") == 422
    assert answer(alice, mail=MAIL[0].replace(b"\n", b"")) == answer(alice, "numbers") == 422
    assert answer(alice, key={"Authorization": "Bearer unknown"}) == 401
    assert answer(alice, key=alice.new_key("metrics")) == 403
    bobs = alice.new_key("classify", "bob")
    assert answer(alice, key=bobs) == answer(alice, "nobody", key=bobs) == 403
    assert answer(alice, "bob", key=bobs)["model"] == "base"


def test_limits_and_a_missing_model(make_api):
    api = make_api(max_message_size=len(MAIL[0]))
    assert answer(api) == 409
    assert answer(api, mail=MAIL[0] + b"!") == 413


def test_what_another_server_changes_counts_at_once(alice, database_url, tmp_path):
    key = alice.new_key("classify")
    before = answer(alice, key=key)
    label = f"/v1/users/alice/messages/{before['id']}/label"
    with running_api(tmp_path, database_url) as other:
        other.ok("PUT", label, json={"label": "spam"})
        assert (before["verdict"], answer(alice)["verdict"]) == ("ham", "spam")
        other.ok("DELETE", label)
        assert answer(alice) == before

        other.ok("PATCH", "/v1/users/alice", json={"max_ham_lost": 0.0001})
        assert answer(alice)["spam_threshold"] > before["spam_threshold"]
        other.train(method="svm")
        assert answer(alice, key=key)["model_version"] == 2

        (made,) = other.ok("GET", "/v1/keys")["items"]
        other.ok("DELETE", f"/v1/keys/{made['id']}")
        assert answer(alice, key=key) == 401
