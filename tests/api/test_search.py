"""Searching messages, deliveries and users. The tests' PostgreSQL has the locale C."""

from tests.support.deliveries import deliver
from tests.support.made_up import message

MAIL = {
    "bank": message("a", "Your statement is ready", '"Millbrook Bank" <service@mb.example>'),
    "german": message("b", "Glückwunsch zur Straße", "=?iso-8859-1?q?J=F6rg?= <j@example.de>"),
    "greek": message("c", "ΟΔΟΣ ΑΘΗΝΑΣ", "Олег <o@example.gr>"),
    "turkish": message("d", "İZMİR IŞIK"),
    "decomposed": message("e", "Re\u0301sume\u0301"),
    "signs": message("f", r"Save 50% (a_b) [x]* c:\d 請求書"),
}
SEARCHES = {
    "Millbrook Bank": ["bank"],
    "READY bank mb.example": ["bank"],
    '"Millbrook Bank" <service@mb.example>': ["bank"],
    "bank straße": [],
    "bankservice": [],
    "GLÜCKWUNSCH JÖRG": ["german"],
    "glu\u0308ckwunsch STRASSE": ["german"],
    "STRAẞE": ["german"],
    "αθηνας ОЛЕГ οδος": ["greek"],
    "izmir \u0131ş\u0131k": ["turkish"],
    "RÉSUMÉ": ["decomposed"],
    r"50% (A_B) [x]* C:\D 請求": ["signs"],
    "%": ["signs"],
    "s.ve": [],
    "s_ve": [],
    "ß" * 200: [],
    "  ": sorted(MAIL),
}


def test_words_are_found_in_any_order_and_case_and_signs_are_only_text(api):
    api.add_public_mail()
    api.upload("alice", MAIL.values())
    api.train(method="nbm")
    names = {deliver(api, mail, "alice")["id"]: name for name, mail in MAIL.items()}
    for path in ("/v1/users/alice/messages", "/v1/users/alice/deliveries", "/v1/deliveries"):
        for search, expected in SEARCHES.items():
            page = api.ok("GET", path, params={"search": search, "count": True})
            assert sorted(names[item["id"]] for item in page["items"]) == expected, (path, search)
            assert page["total"] == len(expected)

    export = api.http.get("/v1/users/alice/export").content
    api.ok("POST", "/v1/users/copy/import", content=export)
    for kind in ("messages", "deliveries"):
        (found,) = api.ok("GET", f"/v1/users/copy/{kind}?search=jörg")["items"]
        assert (found["sender_name"], found["sender"]) == ("Jörg", "j@example.de")

    api.ok("DELETE", f"/v1/users/copy/messages/{found['id']}")
    assert api.ok("GET", "/v1/users/copy/deliveries?search=jörg")["items"] == []


def test_users_are_found_once_by_any_of_their_names(api):
    api.ok("PUT", "/v1/users/alice", json={"aliases": ["büro@x.example", "sales@x.example"]})
    api.ok("PUT", "/v1/users/bob", json={})
    for search in ("ALI", "BÜRO", "x.example"):
        found = api.ok("GET", "/v1/users", params={"search": search})["items"]
        assert [user["name"] for user in found] == ["alice"]
