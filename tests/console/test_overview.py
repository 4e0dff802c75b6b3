"""The administrator's first page."""

import re
from datetime import timedelta

from sqlalchemy import update

from mailtailor.store.database import now
from mailtailor.store.tables import deliveries
from tests.support.console import signed_in, words_on
from tests.support.deliveries import deliver
from tests.support.letters import letter
from tests.support.made_up import about


def deliver_all(api, user, mail):
    return [item["id"] for item in api.send(f"/v1/users/{user}/deliveries", mail)["items"]]


def label(api, user, ids, label):
    for id in ids:
        api.ok("PUT", f"/v1/users/{user}/messages/{id}/label", json={"label": label})


def test_the_answers_follow_the_deliveries_and_their_corrections(trained):
    http = signed_in(trained)

    def said(query=""):
        return words_on(http.get(f"/{query}"))

    assert "No mail has been delivered yet" in said()
    assert "Too early to tell" in said()
    spam = deliver_all(trained, "alice", [letter("ads@shop.example") for _ in range(3)])
    deliver_all(trained, "alice", about("meeting", count=9, seed=7))
    assert "12 messages came for 1 user, and 3 were flagged" in said()
    assert "Nobody has corrected a verdict" in said()
    label(trained, "alice", spam[:1], "spam")
    assert "Known losses are within the limit" in said()
    assert "Nobody does" in said()

    label(trained, "alice", spam[1:2], "ham")
    assert "Too much wanted mail is called spam Owners rescued 10.00%" in said()
    assert "alice They rescued 1: 10.0% of their wanted mail, against a limit of 0.5%" in said()
    titles = {t.partition(": ")[2] for t in re.findall("<title>(.*?)</title>", http.get("/").text)}
    assert titles == {"", "9 ham, 0 unsure, 3 spam", "1 rescued, 0 missed"}
    trained.ok("PATCH", "/v1/users/alice", json={"max_ham_lost": 0.2})
    assert "Nobody does" in said()

    with trained.service.db.writing() as tx:
        tx.execute(update(deliveries).values(delivered_at=now() - timedelta(days=10)))
    assert "Mail has stopped arriving The last message came 10 days ago" in said()
    assert "9 ham" in said("?days=365")
    assert "9 ham" not in said("?days=7")


def test_the_switch_stops_flagging_on_every_server_but_for_users_who_chose(trained, make_api):
    http, other_server, spam = signed_in(trained), make_api(), letter("ads@shop.example")

    def verdicts():
        """Single messages and batches are judged by different paths."""
        items = [deliver(other_server, spam, "alice"), *trained.classify("alice", [spam, spam])]
        return {item["verdict"] for item in items}

    assert verdicts() == {"spam"}
    http.post("/watch-only", data={"is_on": "true"})
    assert verdicts() == {"unsure"}
    assert other_server.ok("GET", "/v1/report")["watch_only"]
    trained.ok("PATCH", "/v1/users/alice", json={"watch_only": False})
    assert verdicts() == {"spam"}
    assert "Spam is still flagged for 1 user" in words_on(http.get("/"))

    trained.ok("PATCH", "/v1/users/alice", json={"watch_only": None})
    http.post("/watch-only", data={"is_on": "false"})
    assert verdicts() == {"spam"}


def test_the_switch_cannot_overrule_the_setting(make_api):
    http = signed_in(make_api(watch_only=True))
    assert "MAILTAILOR_WATCH_ONLY" in words_on(http.post("/watch-only", data={"is_on": "0"}), 409)
    said = words_on(http.get("/"))
    assert "Watch-only mode is on" in said
    assert "Start flagging spam" not in said


def test_each_user_is_listed_once_with_their_gravest_trouble(trained):
    http = signed_in(trained)

    def listed():
        said = words_on(http.get("/")).partition("need attention")[2]
        return re.findall(r"\b(alice|bob) .*?\. (training failed|misses spam|warning)", said)

    trained.train(users=["bob"])
    assert listed() == [("bob", "warning")]
    label(
        trained, "alice", deliver_all(trained, "alice", about("meeting", count=5, seed=7)), "spam"
    )
    assert listed() == [("alice", "misses spam"), ("bob", "warning")]

    job = trained.ok("POST", "/v1/trainings", json={"users": ["bob"], "method": "svm"})
    trained.ok("DELETE", "/v1/corpora/public")
    assert trained.finished(job)["state"] == "failed"
    assert listed() == [("bob", "training failed"), ("alice", "misses spam")]
    trained.add_public_mail()
    trained.train(users=["bob"], method="svm")
    assert listed() == [("alice", "misses spam")]
