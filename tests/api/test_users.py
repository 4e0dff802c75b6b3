import json

import pytest
from sqlalchemy import func, select

from mailtailor.ingest import retention
from mailtailor.store.tables import metadata
from tests.support.made_up import about

MAIL = about("garden", "meeting", count=30) + about("offer", "casino", count=20)
ALICE = "/v1/users/alice"


@pytest.fixture
def alice(api):
    api.add_public_mail()
    api.upload("alice", MAIL[1:])
    api.upload("alice", MAIL[:1], label="ham")
    api.train(method="nbm")
    api.train(method="tpn2")
    return api


def test_case_and_tags_find_the_same_user(api):
    api.upload("Alice+news@Example.org", MAIL[:1])
    assert api.ok("GET", "/v1/users/ALICE+other@example.org")["name"] == "alice@example.org"


def test_renaming_and_aliases(alice):
    before = alice.ok("GET", ALICE)
    after = alice.ok("PATCH", ALICE, json={"name": "Alicia", "aliases": ["A+x@example.org"]})
    assert after == before | {"name": "alicia", "aliases": ["a@example.org"]}
    assert alice.classify("a@example.org", MAIL[:1])[0]["model"] == "personal"
    alice.problem(404, "GET", ALICE)

    alice.upload("bob", MAIL[:1])
    taken = {"aliases": ["a@example.org"]}
    assert "'alicia'" in alice.problem(409, "PATCH", "/v1/users/bob", json=taken)
    assert "slash" in alice.problem(422, "PATCH", "/v1/users/bob", json={"name": "a/b"})


def test_listing_pages_by_name(api):
    for name in ("carol", "alice", "bob"):
        api.upload(name, MAIL[:1])
    first = api.ok("GET", "/v1/users", params={"limit": 2})
    rest = api.ok("GET", "/v1/users", params={"cursor": first["next_cursor"]})
    assert [user["name"] for user in first["items"] + rest["items"]] == ["alice", "bob", "carol"]
    assert rest["next_cursor"] is None


def test_deleting_a_user_removes_all_their_rows(alice, make_api):
    def rows():
        owned = [t for t in metadata.tables.values() if "user_id" in t.c]
        with alice.service.db.reading() as tx:
            return [tx.scalar(select(func.count(table.c.user_id))) for table in owned]

    alice.new_key("user", "alice")
    alice.ok("PUT", f"{ALICE}/senders/example.net", json={"rule": "deny"})
    alice.send(f"{ALICE}/deliveries", about("garden", count=2, seed=9))
    alice.service.backlog.flush().wait()
    retention.clear_away(make_api(keep_delivered_messages=1).service)
    alice.upload("alice", about("casino", count=1), label="spam")
    assert all(rows())
    alice.ok("DELETE", ALICE)
    assert not any(rows())
    assert alice.ok("GET", "/v1/users")["items"] == []


def test_rolling_back_restores_the_scores(alice):
    second = alice.scores("alice")
    assert alice.ok("POST", f"{ALICE}/models/1/activate")["method"] == "nbm"
    assert {m["model_version"] for m in alice.scores("alice")} == {1}
    assert [m["score"] for m in alice.scores("alice")] != [m["score"] for m in second]
    assert [m["live"] for m in alice.ok("GET", f"{ALICE}/models")["items"]] == [False, True]
    alice.ok("POST", f"{ALICE}/models/2/activate")
    assert alice.scores("alice") == second


def test_without_the_live_model_the_base_model_serves(alice):
    alice.ok("DELETE", f"{ALICE}/models/2")
    alice.problem(404, "GET", f"{ALICE}/models/2")
    served = {(m["id"], m["score"], m["model"]) for m in alice.scores("alice", label="none")}
    assert served == {(m["id"], m["score"], "base") for m in alice.classify("nobody", MAIL[1:])}


def test_an_export_brings_a_user_back_whole(alice):
    def everything():
        profile = alice.ok("GET", ALICE) | {"key": None, "created_at": None}
        explained = alice.classify("alice", MAIL, explain=True)
        return profile, alice.scores("alice"), alice.ok("GET", f"{ALICE}/models"), explained

    alice.ok("PATCH", ALICE, json={"aliases": ["al"], "in_pool": False, "max_ham_lost": 0.01})
    before, export = everything(), alice.http.get(f"{ALICE}/export").content
    assert "exists" in alice.problem(409, "POST", f"{ALICE}/import", content=export)
    assert alice.ok("POST", "/v1/users/copy/import", content=export)["messages"] == 50
    alice.ok("DELETE", ALICE)
    alice.ok("DELETE", "/v1/corpora/public")
    alice.ok("POST", f"{ALICE}/import", content=export)
    assert everything() == before


def test_a_damaged_export_imports_nothing(alice):
    lines = alice.http.get(f"{ALICE}/export").content.splitlines(keepends=True)

    def with_field(number, **fields):
        changed = json.dumps(json.loads(lines[number]) | fields).encode() + b"\n"
        return [*lines[:number], changed, *lines[number + 1 :]]

    for damaged, cause in [
        (lines[:-1], "cut short"),
        (lines[:5] + lines[6:], "missing"),
        (lines[1:], "start with a user"),
        (MAIL, "Line 1"),
        (with_field(0, format=3), "format"),
        (with_field(1, arrays="AAAA"), "Model 1 is damaged"),
        (with_field(5, words="AQUAAAA="), "damaged"),
    ]:
        assert cause in alice.problem(422, "POST", "/v1/users/b/import", content=b"".join(damaged))
        alice.problem(404, "GET", "/v1/users/b")


def test_an_export_is_named_after_its_user_and_is_not_taken_for_mail(api):
    api.ok("PUT", '/v1/users/jörg"s@example.org', json={})
    export = api.http.get('/v1/users/jörg"s@example.org/export')
    assert export.headers["content-disposition"] == (
        'attachment; filename="mailtailor-j_rg_s@example.org.jsonl"; '
        "filename*=UTF-8''mailtailor-j%C3%B6rg_s%40example.org.jsonl"
    )
    for upload in ({"content": export.content}, {"files": {"files": ("a.jsonl", export.content)}}):
        assert "users import" in api.problem(422, "POST", "/v1/users/bob/mailbox", **upload)
