"""Work that grows with a mailbox is done outside the write lock, and ends in the right scores."""

from collections import Counter
from contextlib import contextmanager

import pytest
from sqlalchemy import func, select

from mailtailor.accounts.users import user_named
from mailtailor.ingest.retention import clear_away
from mailtailor.labels import near_copies
from mailtailor.scoring import rescoring
from mailtailor.store import messages
from mailtailor.store.tables import rechecks
from tests.support.made_up import about, message

BATCH = 20
TEXT = " ".join(f"meeting{n}" for n in range(60))
NOTICES = [message(f"{TEXT} number{n}") for n in range(5 * BATCH)]


@pytest.fixture
def ids(api, monkeypatch):
    """Of Alice's notices, which are near copies of each other and fill five batches."""
    monkeypatch.setattr(messages, "BATCH", BATCH)
    api.add_public_mail()
    api.upload("alice", NOTICES)
    api.train(method="svm")
    return [item["id"] for item in api.scores("alice")]


@pytest.fixture
def handled(api, ids, monkeypatch):
    """For each write from now on, how many stored messages it has read, or else changed."""
    counts, running = [], []
    writing, unpack, change = api.service.db.writing, messages.unpack, messages.change

    @contextmanager
    def counted_writing():
        with writing() as tx:
            running.append(Counter(read=0))
            try:
                yield tx
            finally:
                counts.append(max(running.pop().values()))

    def counted_unpack(packed):
        for count in running:
            count["read"] += 1
        return unpack(packed)

    def counted_change(tx, user_id, changes):
        running[-1]["changed"] += len(changes)
        change(tx, user_id, changes)

    monkeypatch.setattr(api.service.db, "writing", counted_writing)
    monkeypatch.setattr(messages, "unpack", counted_unpack)
    monkeypatch.setattr(messages, "change", counted_change)
    return counts


def label(api, message_id, label):
    path = f"/v1/users/alice/messages/{message_id}/label"
    api.ok("PUT", path, json={"label": label}) if label else api.ok("DELETE", path)


def reasons(api):
    """Of the stored mail, whose scores must be those that classifying gives."""
    stored = {item["id"]: item for item in api.scores("alice")}
    for fresh in api.classify("alice", NOTICES):
        if item := stored.get(fresh["id"]):
            assert item["margin"] == pytest.approx(fresh["margin"])
            assert item["reason"] == fresh["reason"]
    return Counter(item["reason"] for item in stored.values())


def test_a_label_touches_one_message_and_its_copies_follow(api, ids, handled):
    label(api, ids[0], "spam")
    assert handled == [1]
    assert reasons(api) == {"label": 1, "near-copy": len(ids) - 1}
    api.ok("DELETE", f"/v1/users/alice/messages/{ids[0]}")
    assert reasons(api) == {"model": len(ids) - 1}
    assert max(handled) <= BATCH


def test_a_new_copy_of_many_labelled_messages_reads_none_under_the_lock(api, ids, handled):
    api.upload("alice", NOTICES, label="spam")
    handled.clear()
    api.upload("alice", [message(f"{TEXT} another")])
    assert max(handled) == 0
    assert reasons(api) == {"label": len(ids), "near-copy": 1}


def test_of_many_labelled_copies_the_first_few_settle_a_verdict(api, ids, monkeypatch):
    api.upload("alice", NOTICES, label="spam")
    read, unpack = [], messages.unpack
    monkeypatch.setattr(messages, "unpack", lambda packed: read.append(1) or unpack(packed))
    assert api.classify("alice", [message(f"{TEXT} another")])[0]["reason"] == "near-copy"
    assert len(read) == near_copies.FIRST_CHUNK


def test_models_and_rules_reach_a_large_mailbox_in_batches(api, ids, handled):
    api.train(method="nbm")
    with api.service.db.reading() as tx:
        alice = user_named(tx, "alice")
    assert not rescoring.is_behind(api.service, alice)  # so no listing has to wait
    assert reasons(api) == {"model": len(ids)}
    api.ok("POST", "/v1/users/alice/models/1/activate")
    api.ok("PUT", "/v1/users/alice/senders/example.org", json={"rule": "deny"})
    assert reasons(api) == {"denied": len(ids)}
    api.ok("DELETE", "/v1/users/alice")
    assert api.ok("GET", "/v1/users")["items"] == []
    assert max(handled) <= BATCH


def meanwhile(monkeypatch, change):
    """Make the change once, between the working out of a batch's scores and their writing."""
    scores_of = rescoring.scores_of

    def interrupted(*arguments):
        monkeypatch.setattr(rescoring, "scores_of", scores_of)
        change()
        return scores_of(*arguments)

    monkeypatch.setattr(rescoring, "scores_of", interrupted)


def test_a_slow_reader_does_not_bring_back_a_label_that_was_taken_back(api, ids, monkeypatch):
    label(api, ids[-1], "spam")
    meanwhile(monkeypatch, lambda: (label(api, ids[-1], None), api.scores("alice")))
    api.scores("alice")
    assert reasons(api) == {"model": len(ids)}


def test_a_model_that_goes_live_during_a_rescoring_is_not_mixed_with_it(api, ids, monkeypatch):
    before = api.scores("alice")
    api.train(method="nbm")
    api.scores("alice")
    api.ok("POST", "/v1/users/alice/models/1/activate")
    api.upload("alice", NOTICES[:1])
    api.ok("POST", "/v1/users/alice/models/2/activate")
    meanwhile(monkeypatch, lambda: api.ok("POST", "/v1/users/alice/models/1/activate"))
    assert api.scores("alice") == before


def test_notes_do_not_pile_up_for_a_user_who_never_looks(api, ids):
    label(api, ids[0], "spam")
    api.upload("alice", about("garden", count=3))
    clear_away(api.service)
    with api.service.db.reading() as tx:
        assert tx.scalar(select(func.count()).select_from(rechecks)) == 0
    assert reasons(api) == {"label": 1, "near-copy": len(ids) - 1, "model": 3}
