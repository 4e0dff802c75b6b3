from datetime import timedelta

from mailtailor.ingest import retention
from mailtailor.store.database import now
from tests.support.made_up import about

LABELLED, OLD, NEW = (about("garden", count=3, seed=seed) for seed in range(3))


def fill(api):
    api.add_public_mail()
    api.upload("alice", LABELLED, label="ham")
    api.upload("alice", OLD)
    api.upload("alice", NEW)
    api.train()


def kept(api, monkeypatch, days_later):
    monkeypatch.setattr(retention, "now", lambda: now() + timedelta(days_later))
    retention.clear_away(api.service)
    ids = {item["id"] for item in api.scores("alice")}
    assert api.ok("GET", "/v1/users/alice")["messages"] == len(ids)
    return [mail for mail in LABELLED + OLD + NEW if api.classify("a", [mail])[0]["id"] in ids]


def test_by_default_mail_stays_and_old_jobs_go(api, monkeypatch):
    fill(api)
    waiting = api.ok("POST", "/v1/trainings")
    assert kept(api, monkeypatch, 10_000) == LABELLED + OLD + NEW
    assert [job["id"] for job in api.ok("GET", "/v1/jobs")["items"]] == [waiting["id"]]


def test_by_count(make_api, monkeypatch):
    fill(api := make_api(keep_messages=6))
    assert kept(api, monkeypatch, 0) == LABELLED + NEW
    assert kept(make_api(keep_messages=1), monkeypatch, 0) == LABELLED


def test_by_age(make_api, monkeypatch):
    fill(api := make_api(keep_messages_days=30))
    assert kept(api, monkeypatch, 29) == LABELLED + OLD + NEW
    assert kept(api, monkeypatch, 31) == LABELLED
