"""Finding deliveries, what they add up to, and how long they stay."""

import json
from datetime import timedelta

from prometheus_client import REGISTRY

from mailtailor.deliveries import recording
from mailtailor.ingest import retention
from mailtailor.store.database import now
from tests.support.deliveries import deliver, listed
from tests.support.letters import ALICE, correct, letter, stored
from tests.support.made_up import about

BOB = "bob@example.org"
USER = f"/v1/users/{ALICE}"
WANTED = about("meeting", count=4, seed=5)


def corrections():
    name = "mailtailor_corrections_total"
    return [REGISTRY.get_sample_value(name, {"kind": k}) for k in ("rescued", "missed")]


def test_searching_and_paging(api):
    first = deliver(api, letter("shop@example.net", "Message-ID:\n <Q_1%@mail.example.net>"))["id"]
    second = deliver(api, letter("bank@example.com"))["id"]
    third = deliver(api, WANTED[0], BOB)["id"]

    def found(**params):
        return [item["id"] for item in api.ok("GET", "/v1/deliveries", params=params)["items"]]

    assert found(search="<q_1%@mail.example.net>") == found(search="%") == [first]
    assert found(search="BANK@") == found(search=second) == [second]
    assert found(verdict="spam") == [item["id"] for item in listed(api)] == [second, first]
    assert found(since=(now() + timedelta(1)).isoformat()) == []
    page = api.ok("GET", "/v1/deliveries", params={"limit": 2})
    assert [item["id"] for item in page["items"]] == [third, second]
    assert found(cursor=page["next_cursor"]) == [first]
    api.problem(422, "GET", "/v1/deliveries", params={"cursor": "other"})

    api.ok("DELETE", f"{USER}/messages/{second}")
    assert found(search="bank@") == []
    assert [item["verdict"] for item in listed(api, search=second)] == ["spam"]


def test_the_report_counts_corrections_on_the_day_of_delivery(api, monkeypatch):
    lost, caught, before = letter("shop@example.net"), letter("win@example.com"), corrections()
    deliver(api, WANTED[0])
    with monkeypatch.context() as patch:
        patch.setattr(recording, "now", lambda: now() - timedelta(1))
        api.send(f"/v1/users/{BOB}/deliveries", [lost, caught, *WANTED[1:]])
    correct(api, lost, "ham", BOB)
    api.upload(ALICE, WANTED[:1], folder="Junk")
    api.upload(ALICE, WANTED[:1], label="spam")

    report = api.ok("GET", "/v1/report", params={"days": 3})
    total = report["total"]
    assert (total["deliveries"], total["spam"], total["flagged"]) == (6, 2, 2)
    assert (total["ham_lost"], total["spam_caught"]) == (1 / 4, 1 / 2)
    by_day = [(p["deliveries"], p["rescued"], p["missed"]) for p in report["periods"]]
    assert by_day == [(0, 0, 0), (5, 1, 0), (1, 0, 1)]
    assert [user["user"] for user in report["users"]] == [BOB, ALICE]
    assert corrections() == [count + 1 for count in before]
    assert [item["sender"] for item in listed(api, BOB, feedback="rescued")] == ["shop@example.net"]
    assert api.ok("GET", f"{USER}/report", params={"step": "month"})["total"]["deliveries"] == 1

    correct(api, lost, None, BOB)
    assert api.ok("GET", "/v1/report")["total"]["rescued"] == 0


def test_watching_records_verdicts_and_flags_nothing(api, make_api):
    watching, mail = make_api(watch_only=True, user_domains="example.org"), letter("a@example.net")
    for item in (deliver(watching, mail), *watching.classify(ALICE, [mail])):
        assert (item["verdict"], item["watched_verdict"]) == ("unsure", "spam")
    (record,) = listed(watching)
    assert (record["verdict"], record["flagged"], record["watch_only"]) == ("spam", False, True)
    watching.upload(ALICE, [mail], folder="Junk")  # not by us, so by its owner
    assert listed(watching)[0]["feedback"] == "confirmed"

    for site, option, verdict in [(watching, False, "spam"), (api, True, "unsure")]:
        site.ok("PATCH", USER, json={"watch_only": option})
        assert deliver(site, mail)["verdict"] == verdict
    api.ok("PATCH", USER, json={"watch_only": None})
    assert deliver(api, mail)["verdict"] == "spam"


def test_retention_bounds_delivered_mail_and_imports_leave_it_out(api, make_api, monkeypatch):
    junked, (imported, labelled, old, new) = letter("shop@example.net"), WANTED
    api.upload(ALICE, [imported])
    for mail in (junked, labelled, old, new):
        deliver(api, mail)
        api.service.backlog.flush().wait()
    correct(api, labelled, "ham")
    retention.clear_away(make_api(keep_delivered_messages=1, keep_deliveries=3).service)
    kept = {stored(api, mail)["id"] for mail in (imported, labelled, new)}
    assert {item["id"] for item in api.scores(ALICE)} == kept
    assert len(listed(api)) == 3

    assert api.upload(ALICE, WANTED, folder="INBOX")["added"] == 0
    assert api.upload(ALICE, [junked], folder="Junk")["added"] == 0
    assert api.upload(ALICE, [junked], label="ham")["added"] == 1
    api.ok("DELETE", f"{USER}/expired")
    assert api.upload(ALICE, WANTED)["added"] == 1

    monkeypatch.setattr(retention, "now", lambda: now() + timedelta(367))
    retention.clear_away(api.service)
    assert listed(api) == []


def test_an_export_carries_all_of_it(api, make_api):
    api.send(f"{USER}/deliveries", [letter("shop@example.net", "Message-ID: <1@x>"), *WANTED])
    api.ok("PATCH", USER, json={"watch_only": True})
    retention.clear_away(make_api(keep_delivered_messages=1).service)
    lines = api.http.get(f"{USER}/export").content.splitlines(keepends=True)

    assert api.ok("POST", f"/v1/users/{BOB}/import", content=b"".join(lines))["watch_only"]
    assert listed(api, BOB) == [record | {"user": BOB} for record in listed(api)]
    assert api.upload(BOB, WANTED)["added"] == 0
    cut = b"".join(line for line in lines if json.loads(line)["kind"] != "delivery")
    assert "altered" in api.problem(422, "POST", "/v1/users/carol/import", content=cut)
