from datetime import timedelta

from mailtailor.accounts import sessions
from mailtailor.store import keys
from mailtailor.store.database import now

ALICE = "/v1/users/alice@example.org"


def test_a_user_with_no_mail(api):
    made = api.http.put(ALICE, json={"aliases": ["al@example.org"], "watch_only": True})
    assert (made.status_code, made.json()["messages"], made.json()["watch_only"]) == (201, 0, True)
    again = api.http.put("/v1/users/al@example.org", json={})
    assert (again.status_code, again.json()) == (200, made.json())

    api.problem(409, "PUT", "/v1/users/bob", json={"aliases": ["al@example.org"]})
    api.problem(404, "GET", "/v1/users/bob")
    feedback = api.new_key("feedback")
    assert api.ok("PUT", "/v1/users/bob", json={}, headers=feedback) is None
    api.problem(403, "PUT", ALICE, json={"watch_only": False}, headers=feedback)
    bobs = api.new_key("user", "bob")
    api.problem(403, "PUT", "/v1/users/carol", json={}, headers=bobs)
    api.problem(403, "PUT", "/v1/users/bob", json={"aliases": ["ceo@example.org"]}, headers=bobs)


def test_a_former_name_stays_unless_told_otherwise(api):
    api.ok("PUT", ALICE, json={})
    assert api.ok("PATCH", ALICE, json={"name": "b"})["aliases"] == ["alice@example.org"]
    renamed = api.ok("PATCH", ALICE, json={"name": "c", "keep_old_name": False})
    assert (renamed["name"], renamed["aliases"]) == ("c", ["alice@example.org"])
    assert api.ok("PATCH", ALICE, json={"name": "alice@example.org"})["aliases"] == ["c"]


def test_an_alias_that_can_never_match_is_refused(api):
    api.ok("PUT", ALICE, json={})
    for alias in ("@example.org", "al@", "*@example.org", "a@x,b@x", "a@x, b@x", "Al <al@x.org>"):
        assert "match" in api.problem(422, "PATCH", ALICE, json={"aliases": [alias]})


def test_keys_show_their_last_use_and_expire(api, monkeypatch):
    def create(days):
        wanted = {"scope": "admin", "expires_at": (now() + timedelta(days)).isoformat()}
        return api.http.post("/v1/keys", json=wanted)

    assert create(-1).status_code == 422
    made = create(1).json()
    headers = {"Authorization": f"Bearer {made['key']}"}
    assert made["last_used_at"] is None
    api.ok("GET", "/v1/users", headers=headers)
    assert api.ok("GET", "/v1/keys")["items"][0]["last_used_at"] > made["created_at"]

    token = sessions.sign_in_with_key(api.service, made["key"])
    assert sessions.key_of_session(api.service, token)
    monkeypatch.setattr(keys, "now", lambda: now() + timedelta(2))
    assert "expired" in api.problem(401, "GET", "/v1/users", headers=headers)
    assert sessions.key_of_session(api.service, token) is None
