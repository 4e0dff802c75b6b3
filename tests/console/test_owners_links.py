"""The link with which a mailbox's owner signs in."""

import re
from datetime import datetime, timedelta

import pytest

from mailtailor.store import sessions as stored_sessions
from mailtailor.store.database import now
from tests.support.console import signed_in, visitor, words_on

LINKS = "/v1/users/alice/sign-in-links"


@pytest.fixture
def api(api):
    for name in ("alice", "bob"):
        api.ok("PUT", f"/v1/users/{name}", json={})
    return api


def new_token(api, **wanted):
    return api.ok("POST", LINKS, json=wanted)["url"].partition("#")[2]


def use(http, token):
    return http.post("/sign-in", data={"token": token})


def test_a_link_opens_one_users_pages_once_and_only_its_digest_is_kept(api):
    made = api.ok("POST", LINKS, json={"console_url": "https://spam.example.org"})
    address, _, token = made["url"].partition("#")
    assert address == "https://spam.example.org/welcome"
    owner = visitor(api)
    assert "Sign in" in words_on(owner.get(f"/welcome?token={token}"))
    assert "Max-Age=2592000" in use(owner, token).headers["set-cookie"]
    assert "alice" in words_on(owner.get("/", follow_redirects=True))
    for others in ("/users/bob", "/deliveries"):
        assert owner.get(others).status_code == 403
    assert "has been used" in words_on(use(visitor(api), token), 403)
    assert "not whole" in words_on(use(visitor(api), ""), 403)

    unused = new_token(api)
    with api.service.db.reading() as tx:
        keys, sessions = (
            tx.exec_driver_sql(f"SELECT * FROM {t}").all() for t in ("keys", "sessions")
        )
    assert (len(keys), len(sessions)) == (1, 2)
    assert unused not in str([keys, sessions])
    for secret in (unused, keys[0].digest, keys[0].id):
        api.problem(401, "GET", "/v1/users/alice", headers={"Authorization": f"Bearer {secret}"})


def test_a_link_expires_when_it_says_and_its_session_lasts_longer(api, monkeypatch):
    owner, made = visitor(api), api.ok("POST", LINKS, json={"hours": 2})
    use(owner, new_token(api, hours=2))
    expiry = datetime.fromisoformat(made["expires_at"])
    assert timedelta(hours=1) < expiry - now() <= timedelta(hours=2)
    monkeypatch.setattr(stored_sessions, "now", lambda: expiry + timedelta(days=29))
    assert owner.get("/users/alice").status_code == 200
    monkeypatch.setattr(stored_sessions, "now", lambda: expiry + timedelta(minutes=1))
    assert "expired" in words_on(use(visitor(api), made["url"].partition("#")[2]), 403)


def test_revoking_ends_links_and_sessions_of_that_user_alone(api):
    alice, bob, unused = visitor(api), visitor(api), new_token(api)
    use(alice, new_token(api))
    made = signed_in(api).post("/users/bob/sign-in-links", headers={"Origin": "https://x.example"})
    use(bob, re.search(r'"https://x.example/welcome#([^"]+)"', made.text)[1])
    api.ok("DELETE", LINKS)
    assert alice.get("/users/alice").status_code == 303
    assert use(alice, unused).status_code == 403
    assert bob.get("/users/bob").status_code == 200
    assert use(alice, new_token(api)).status_code == 303


def test_only_an_admin_makes_links_and_none_lasts_for_ever(api):
    api.problem(403, "POST", LINKS, json={}, headers=api.new_key("user", "alice"))
    api.problem(404, "POST", "/v1/users/carol/sign-in-links", json={})
    for wanted in ({"hours": 0}, {"hours": 721}, {"console_url": "spam.example.org"}):
        api.problem(422, "POST", LINKS, json=wanted)
