"""Trainings that start by themselves."""

from datetime import timedelta

import pytest

from mailtailor.store.database import now
from mailtailor.training import queue, run
from mailtailor.training.methods.registry import learn
from tests.support.made_up import about

MAIL = about("garden", "meeting", count=30) + about("offer", "casino", count=20)


@pytest.fixture
def after(api, monkeypatch):
    """Run what is due that many seconds from now. Returns whose models were trained."""
    api.add_public_mail()
    api.train()

    def run(seconds):
        monkeypatch.setattr(queue, "now", lambda: now() + timedelta(seconds=seconds))
        if not (job_id := queue.queue_retrainings(api.service)):
            return []
        assert queue.queue_retrainings(api.service) is None  # as a second server would ask
        assert api.finished({"id": job_id})["state"] == "succeeded"
        return [task["user"] for task in api.ok("GET", f"/v1/jobs/{job_id}/tasks")["items"]]

    return run


def model_of(api):
    return api.ok("GET", "/v1/users/alice")["model"]


def test_a_first_model_comes_after_a_quiet_minute(api, after):
    api.upload("alice", MAIL)
    assert after(30) == []
    assert after(61) == ["alice"]
    assert model_of(api)["method"] == "adaptive"
    api.upload("alice", MAIL)  # nothing new
    assert after(10_000) == []


def test_later_ones_come_hourly_with_the_last_method_and_corpora(api, after):
    api.add_public_mail("second")
    api.train()
    api.upload("alice", MAIL)
    api.train(method="tpn2", params={"p": 0.4}, corpora=["public"])
    api.upload("alice", MAIL[:1], label="ham")
    assert after(3000) == []
    assert after(3601) == ["alice"]
    expected = {"version": 2, "method": "tpn2", "params": {"p": 0.4}, "corpora": ["public"]}
    assert model_of(api).items() >= expected.items()


def test_a_few_new_messages_wait_for_more_or_for_a_week(api, after):
    api.upload("alice", MAIL)
    api.train(method="svm")
    more = about("travel", count=4)
    api.upload("alice", more[:2])  # 4% of the mailbox
    assert after(10_000) == []
    api.upload("alice", more[2:3])
    assert after(10_000) == ["alice"]
    api.upload("alice", more[3:])
    assert after(6 * 86_400) == []
    assert after(8 * 86_400) == ["alice"]


def test_new_public_mail_renews_the_base_model_and_then_the_users(api, after):
    api.upload("alice", MAIL)
    api.train(method="svm")
    api.send("/v1/corpora/public/messages", about("casino", count=5), label="spam")
    assert after(61) == [None]
    assert after(3601) == ["alice"]
    assert after(10_000) == []


def test_a_retraining_that_would_lose_labelled_ham_stays_back(api, after):
    wanted = about("garden", count=10)
    api.upload("alice", wanted, label="ham")
    api.train(method="svm")
    api.send("/v1/corpora/public/messages", about("garden", count=60, seed=1), label="spam")
    api.ok("PATCH", "/v1/users/alice", json={"max_ham_lost": 0.2})
    after(61)
    assert after(3601) == ["alice"]
    held_back, live = api.ok("GET", "/v1/users/alice/models")["items"]
    assert (held_back["live"], live["live"]) == (False, True)
    assert "clearly worse" in held_back["warning"]

    api.train(method="svm")  # what is asked for always goes live
    assert model_of(api)["version"] == 3


def test_a_failed_base_model_waits_to_be_asked_for_again(api, after, monkeypatch):
    api.send("/v1/corpora/public/messages", about("casino", count=5), label="spam")
    with monkeypatch.context() as broken:
        broken.setattr(run, "base_model", None)
        assert api.finished(api.ok("POST", "/v1/trainings"))["state"] == "failed"
    assert after(61) == []
    api.upload("alice", MAIL)
    tasks = api.ok("GET", f"/v1/jobs/{api.train()['id']}/tasks")["items"]
    assert [task["user"] for task in tasks] == [None, "alice"]


@pytest.fixture
def queued(api, after, monkeypatch):
    """An automatic job that waits to train Alice's third model."""
    api.upload("alice", MAIL[5:])
    api.train(method="nbm")
    api.train(method="svm")
    api.upload("alice", MAIL[:5])
    monkeypatch.setattr(queue, "now", lambda: now() + timedelta(hours=2))
    return {"id": queue.queue_retrainings(api.service)}


@pytest.mark.parametrize("is_running", [False, True])
def test_a_rollback_holds_against_a_training_on_its_way(api, queued, monkeypatch, is_running):
    def roll_back():
        api.ok("POST", "/v1/users/alice/models/1/activate")

    if is_running:
        monkeypatch.setattr(run, "learn", lambda *given: (learn(*given), roll_back())[0])
    else:
        roll_back()
    assert api.finished(queued)["state"] == "cancelled"
    assert model_of(api)["version"] == 1


def test_a_request_is_never_answered_with_an_automatic_job(api, queued):
    job = api.ok("POST", "/v1/trainings", json={"users": ["alice"], "method": "svm"})
    assert not job["automatic"]
    api.ok("POST", "/v1/users/alice/models/1/activate")
    assert api.finished(job)["state"] == "succeeded"
