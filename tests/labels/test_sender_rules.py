import json

import pytest

from tests.support.letters import ALICE, correct, letter, reason, stored, write_to

HERS, SITES = f"/v1/users/{ALICE}/senders", "/v1/senders"


def put(api, route, sender, rule):
    return api.ok("PUT", f"{route}/{sender}", json={"rule": rule})


def rules(api, route=HERS, **params):
    return {r["sender"]: r["rule"] for r in api.ok("GET", route, params=params)["items"]}


def test_the_narrowest_rule_decides_and_then_the_users(api):
    put(api, SITES, "example.net", "deny")
    put(api, SITES, "shop.example.net", "deny")
    put(api, HERS, "@Shop.Example.net", "allow")
    put(api, SITES, "ads@shop.example.net", "deny")
    put(api, HERS, "ads+wanted@shop.example.net", "allow")
    put(api, HERS, "bücher.example", "deny")
    expected = {
        "a@example.net": "denied",
        "a@deep.down.example.net": "denied",
        "a@shop.example.net": "allowed",
        "ads+any@shop.example.net": "denied",
        "ads+wanted@shop.example.net": "allowed",
        "a@xn--bcher-kva.example": "denied",
        "a@bücher.example": "denied",
        "a@otherexample.net": "model",
        "a@example.net.example.com": "model",
    }
    assert {sender: reason(api, letter(sender)) for sender in expected} == expected
    assert reason(api, letter("a@shop.example.net"), user="nobody") == "denied"
    assert reason(api, letter("a@shop.example.net"), dmarc="fail") == "denied"


@pytest.mark.parametrize("route", [HERS, SITES])
def test_a_rule_ranks_below_a_label_and_above_a_near_copy(api, route):
    labelled = letter("bob@example.net")
    mail = [labelled, labelled + b"again", letter("bob@example.net")]
    api.upload(ALICE, mail)
    correct(api, labelled, "ham")

    def reasons():
        kept = [stored(api, m)["reason"] for m in mail]
        assert [reason(api, m) for m in mail] == kept
        return kept

    put(api, route, "bob@example.net", "deny")
    assert reasons() == ["label", "denied", "denied"]
    put(api, route, "bob@example.net", "allow")
    assert reasons() == ["label", "allowed", "allowed"]
    api.ok("DELETE", f"{route}/bob@example.net")
    assert reasons() == ["label", "near-copy", "correspondent"]
    assert "no rule" in api.problem(404, "DELETE", f"{route}/bob@example.net")


@pytest.mark.parametrize(
    ("sender", "cause"),
    [
        ("co.uk", "public suffix"),
        ("*.com", "public suffix"),
        ("github.io", "public suffix"),
        ("bob@", "neither"),
        ("two words.example", "neither"),
        ("sales*@example.net", "neither"),
        ("a" * 300 + ".example", "neither"),
    ],
)
def test_a_rule_that_is_too_wide_or_could_never_match_is_refused(api, sender, cause):
    assert cause in api.problem(422, "PUT", f"{HERS}/{sender}", json={"rule": "allow"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_list(api, encoding):
    put(api, HERS, "b.example", "deny")
    lines = ["# safe", "Bob@a.example", "", "*@b.example  # shop", "co.uk", "C <c@a.example>;"]
    content = "\r\n".join([*lines, "bob@a.example"]).encode(encoding)
    receipt = api.ok("POST", HERS, params={"rule": "allow"}, content=content)
    assert [skip["line"] for skip in receipt.pop("skipped")] == [5]
    assert receipt == {"added": 2, "changed": 1, "duplicates": 1}
    assert rules(api) == dict.fromkeys(["b.example", "bob@a.example", "c@a.example"], "allow")
    first = api.ok("GET", HERS, params={"limit": 2})
    assert list(rules(api, cursor=first["next_cursor"])) == ["c@a.example"]
    assert rules(api, rule="deny") == rules(api, SITES) == {}


def test_a_list_with_no_sender_or_too_many_is_refused(api):
    route = f"{HERS}?rule=deny"
    assert "Line 1" in api.problem(422, "POST", route, content=b"%PDF-1.7")
    assert "50,000" in api.problem(413, "POST", route, content=b"a@b.example\n" * 50_001)


def test_only_an_admin_has_the_sites_rules_or_another_users(api):
    api.upload("bob", [letter("a@example.net")])
    rule = {"json": {"rule": "allow"}, "headers": api.new_key("user", ALICE)}
    api.ok("PUT", f"{HERS}/example.net", **rule)
    api.problem(403, "PUT", f"{SITES}/example.net", **rule)
    api.problem(403, "PUT", "/v1/users/bob/senders/example.net", **rule)


def test_an_export_keeps_rules_correspondents_and_sources(api):
    put(api, HERS, "example.com", "deny")
    write_to(api, "bob@example.net, dan@example.net", "Message-ID: <q@example.org>")
    api.upload(
        ALICE, [letter("dan@example.net"), letter("e@e.example", "X-Spam: Yes")], folder="Junk"
    )
    mail = [letter(f"{name}@example.net") for name in ("bob", "dan")]
    mail += [letter("a@example.com"), letter("f@f.example", "In-Reply-To: <q@example.org>")]
    api.upload(ALICE, mail)
    before, export = api.scores(ALICE), api.http.get(f"/v1/users/{ALICE}/export").content
    assert b"bob@example.net, dan" not in export
    api.ok("DELETE", f"/v1/users/{ALICE}")
    cut = [line for line in export.splitlines(True) if json.loads(line)["kind"] != "sender"]
    assert "missing" in api.problem(422, "POST", "/v1/users/cut/import", content=b"".join(cut))
    api.ok("POST", f"/v1/users/{ALICE}/import", content=export)
    assert api.scores(ALICE) == before
    assert api.http.get(f"/v1/users/{ALICE}/export").content == export
    assert [reason(api, m) for m in mail] == ["correspondent", "model", "denied", "reply"]
