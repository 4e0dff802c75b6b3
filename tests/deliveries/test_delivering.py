import sqlite3
from contextlib import closing

import pytest
from prometheus_client import REGISTRY

from mailtailor.spamd import verbs
from mailtailor.spamd.requests import Request
from tests.support.deliveries import ONE, deliver, listed
from tests.support.letters import ALICE, correct, letter, stored
from tests.support.made_up import about

BOB = "bob@example.org"


def counted(record):
    return REGISTRY.get_sample_value("mailtailor_deliveries_total", {"record": record})


def test_a_delivery_answers_as_classify_does_and_is_kept_as_it_was(api):
    mail = letter("shop@example.net", "Message-ID: <Ab1@example.net>")
    (expected,) = api.classify(ALICE, [mail])
    assert api.ok("GET", "/v1/users")["items"] == []
    assert deliver(api, mail) == expected
    assert (stored(api, mail)["verdict"], stored(api, mail)["label"]) == ("spam", None)

    correct(api, mail, "ham")
    api.train(method="svm")
    (record,) = listed(api)
    for field in ("id", "verdict", "score", "reason", "model_version", "spam_threshold"):
        assert record[field] == expected[field]
    assert (record["message_id"], record["feedback"]) == ("Ab1@example.net", "rescued")


def test_our_verdict_becomes_no_label_when_junk_is_imported(api):
    ours, (owners,) = letter("shop@example.net"), about("meeting", count=1, seed=7)
    api.send(f"/v1/users/{ALICE}/deliveries", [ours, owners])
    api.upload(ALICE, [ours, owners], folder="Junk")
    assert [stored(api, mail)["label"] for mail in (ours, owners)] == [None, "spam"]


def test_only_a_listed_domain_gets_users(api):
    before = counted("no_user")
    for name in ("carol@example.com", "default", "@example.org", "Bob+news@Example.org"):
        assert deliver(api, letter("shop@example.net"), name)["model"] == "base"
    assert [user["name"] for user in api.ok("GET", "/v1/users")["items"]] == [BOB]
    assert counted("no_user") == before + 3


@pytest.mark.parametrize("shared", [False, True])
def test_several_recipients_each_get_their_verdict(api, shared):
    api.upload(BOB, about("garden", count=1))
    api.ok("PUT", f"/v1/users/{BOB}/senders/example.net", json={"rule": "allow"})
    query = {"recipient": [ALICE, BOB, "bob+again@example.org"], "shared": shared}
    mail = letter("shop@example.net")
    answer = api.ok("POST", "/v1/deliveries", params=query, content=mail, headers=ONE)
    assert [item["verdict"] for item in answer["items"]] == ["spam", "ham", "ham"]
    assert answer["mildest"] == answer["items"][1]
    records = api.ok("GET", "/v1/deliveries")["items"]
    assert [(r["user"], r["verdict"], r["flagged"]) for r in records] == [
        (BOB, "ham", False),
        (ALICE, "spam", not shared),
    ]


def test_who_may_deliver(api):
    mail = letter("shop@example.net")
    deliver(api, mail)
    routes = [f"/v1/users/{BOB}/deliveries", f"/v1/deliveries?recipient={ALICE}&recipient={BOB}"]
    for route in routes:
        for key in (api.new_key("classify"), api.new_key("deliver", ALICE)):
            api.problem(403, "POST", route, content=mail, headers=ONE | key)
        api.ok("POST", route, content=mail, headers=ONE | api.new_key("deliver"))
    for route in ("/v1/deliveries", "/v1/report", f"/v1/users/{BOB}/deliveries"):
        api.problem(403, "GET", route, headers=api.new_key("user", ALICE))
        api.problem(403, "GET", route, headers=api.new_key("deliver"))


def test_a_locked_database_costs_the_record_and_not_the_verdict(api, make_api):
    if not api.service.db.is_local:
        pytest.skip("it locks SQLite's file")
    impatient, before = make_api(database_timeout_seconds=1), counted("dropped")
    deliver(api, letter("shop@example.net"))
    assert len(listed(api)) == 1
    with closing(sqlite3.connect(api.service.settings.data_dir / "mailtailor.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert deliver(impatient, letter("shop@example.net"))["verdict"] == "spam"
        assert counted("dropped") == before
        assert len(listed(impatient)) == 1
    assert counted("dropped") == before + 1


def test_a_full_mailbox_still_gets_verdicts_and_records(api, make_api):
    small = make_api(max_messages_per_user=1, user_domains="example.org")
    small.send(f"/v1/users/{ALICE}/deliveries", about("meeting", count=3))
    assert (len(listed(small)), len(small.scores(ALICE))) == (3, 1)


@pytest.mark.parametrize("delivers", [False, True])
def test_spamd_keeps_mail_if_asked(api, delivers):
    api.ok("PUT", f"/v1/users/{ALICE}", json={})
    request = Request("PROCESS", (1, 5), {"user": ALICE}, letter("shop@example.net"))
    assert b"; verdict=spam; reason=model" in verbs.score(api.service, request, deliver=delivers)
    assert len(listed(api)) == delivers
