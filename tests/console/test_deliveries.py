"""Deliveries with their reasons and corrections, and sender rules."""

import pytest

from tests.support.console import ids_on, link_on, signed_in, words_on
from tests.support.deliveries import deliver, listed
from tests.support.letters import letter
from tests.support.made_up import about

PAGE = "/users/alice/deliveries"


@pytest.fixture
def database_url(tmp_path):
    """The use cases behind these pages are tested on both databases."""
    return f"sqlite:///{tmp_path / 'mailtailor.db'}"


@pytest.fixture
def http(trained):
    return signed_in(trained)


def rules_of(api, owner="/v1/users/alice"):
    return {r["sender"]: r["rule"] for r in api.ok("GET", f"{owner}/senders")["items"]}


def test_each_delivery_says_why_it_got_its_verdict_and_what_came_of_it(trained, http):
    def why(mail, user="alice"):
        return words_on(
            http.get("/deliveries", params={"search": deliver(trained, mail, user)["id"]})
        )

    assert "No mail has been delivered" in words_on(http.get(PAGE))
    said = why(letter("ads@shop.example"))
    assert "Its words looked like spam (model version 1). It was flagged." in said
    assert "Its words looked wanted (base model)." in why(about("meeting", count=1)[0], "bob")
    trained.ok("PATCH", "/v1/users/alice", json={"watch_only": True})
    assert "not flagged, in watch-only mode" in why(letter("ads@shop.example"))
    trained.ok("PUT", "/v1/senders/shop.example", json={"rule": "allow"})
    assert "Decided by a rule that allows this sender." in why(letter("ads@shop.example"))
    assert ids_on(http.get(f"{PAGE}?verdict=spam")) == [
        d["id"] for d in listed(trained, "alice", verdict="spam")
    ]


def test_one_click_rescues_allows_or_blocks_and_another_takes_it_back(trained, http):
    first, second = (deliver(trained, letter("ads@shop.example"), "alice")["id"] for _ in range(2))
    assert "rescued" in words_on(http.post(f"{PAGE}/label", data={"id": first, "label": "ham"}))
    assert ids_on(http.get(f"{PAGE}?feedback=rescued")) == [first]
    assert "rescued" not in words_on(http.post(f"{PAGE}/label", data={"id": first, "label": ""}))

    form = {"id": first, "sender": "ads@shop.example"}
    for rule, reason in (("allow", "allowed"), ("deny", "denied"), ("", "model")):
        answer = http.post(f"{PAGE}/rule", data=form | {"rule": rule})
        assert second in ids_on(answer)
        assert ('aria-pressed="true"' in answer.text) == bool(rule)
        assert trained.classify("alice", [letter("ads@shop.example")])[0]["reason"] == reason

    trained.ok("DELETE", f"/v1/users/alice/messages/{first}")
    gone = http.post(f"{PAGE}/label", data={"id": first, "label": "ham"})
    assert "no longer stored" in words_on(gone, 404)


def test_no_click_makes_a_rule_for_a_whole_domain(trained, http):
    for sender in ("<shop.example>", "*@shop.example", "<>"):
        deliver(trained, letter(sender), "alice")
    said = words_on(http.get(PAGE))
    assert said.count("Wanted") == 3
    assert "Always allow" not in said


@pytest.mark.parametrize(("owner", "page"), [("/users/alice", "/settings"), ("", "/senders")])
def test_rules_are_added_found_and_removed(trained, http, owner, page):
    def changed(status=200, **form):
        return words_on(http.post(f"{owner}/senders", data=form), status)

    assert "from x.example is now called spam" in changed(sender="@X.example", rule="deny")
    assert "public suffix" in changed(422, sender="com", rule="allow")
    assert rules_of(trained, f"/v1{owner}") == {"x.example": "deny"}
    many = "\n".join(f"friend{n}@example.org" for n in range(20))
    trained.ok("POST", f"/v1{owner}/senders?rule=allow", content=many)
    following = link_on(http.get(owner + page), "next")
    for query in (following, "?search=x.ex"):
        said = words_on(http.get(owner + page + query))
        assert "x.example blocked" in said
        assert "friend" not in said
    assert "is removed" in changed(sender="x.example")
    assert "x.example" not in rules_of(trained, f"/v1{owner}")
