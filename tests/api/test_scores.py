import csv
import io

import pytest

from tests.support.made_up import about, message

PATH = "/v1/users/alice/scores"
MAIL = about("meeting", count=12) + about("offer", count=12) + about("offer", "meeting", count=12)


@pytest.fixture
def alice(api):
    api.add_public_mail()
    dated = [b"Date: %d Jan 2026 09:00 +0100\n%s" % (1 + n % 9, m) for n, m in enumerate(MAIL)]
    api.upload("alice", dated)
    api.train(method="svm")
    return api


def paged(api, **params):
    items, cursor = [], ""
    while cursor is not None:
        page = api.ok("GET", PATH, params={"limit": 7, "cursor": cursor} | params)
        items, cursor = items + page["items"], page["next_cursor"]
    return items


@pytest.mark.parametrize("sort", ["id", "score", "-score", "date", "-date"])
def test_pages_hold_each_message_once_and_in_order(alice, sort):
    field, falling = sort.lstrip("-"), sort.startswith("-")
    expected = sorted(alice.scores("alice"), key=lambda m: (m[field], m["id"]), reverse=falling)
    assert len(expected) == 36
    assert paged(alice, sort=sort) == expected


def test_the_review_queue_starts_with_the_least_sure_and_leaves_out_the_labelled(alice):
    queue = paged(alice, sort="doubt")
    assert queue[0]["verdict"] == "unsure"
    assert queue[-1]["verdict"] != "unsure"
    alice.ok("PUT", f"/v1/users/alice/messages/{queue[0]['id']}/label", json={"label": "ham"})
    assert paged(alice, sort="doubt") == [m for m in queue if m["sender"] != queue[0]["sender"]]


def test_verdicts_follow_the_thresholds(alice):
    bounds, everything = alice.ok("GET", "/v1/users/alice")["thresholds"], alice.scores("alice")
    for verdict in ("ham", "unsure", "spam"):
        chosen = paged(alice, verdict=verdict)
        assert chosen == [m for m in everything if m["verdict"] == verdict]
        assert all((m["score"] > bounds["spam_above"]) == (verdict == "spam") for m in chosen)
        assert all((m["score"] < bounds["ham_below"]) == (verdict == "ham") for m in chosen)


def test_a_users_own_tolerance_moves_the_threshold_at_once(alice):
    def caught(max_ham_lost):
        alice.ok("PATCH", "/v1/users/alice", json={"max_ham_lost": max_ham_lost})
        return len(alice.scores("alice", verdict="spam"))

    usual = len(alice.scores("alice", verdict="spam"))
    assert caught(0.0001) <= usual < caught(0.2)
    assert caught(None) == usual


def test_the_total_is_that_of_all_pages(alice):
    alice.ok(
        "PUT", f"/v1/users/alice/messages/{paged(alice)[0]['id']}/label", json={"label": "ham"}
    )
    for params in ({}, {"verdict": "ham"}, {"sort": "doubt"}, {"search": "@offer"}):
        page = alice.ok("GET", PATH, params={"limit": 2, "count": True} | params)
        assert page["total"] == len(paged(alice, **params)) > 2
    assert alice.ok("GET", PATH)["total"] is None


def test_csv_holds_no_formula(alice):
    alice.upload("alice", [message("a", subject='=HYPERLINK("x");=1+1')])
    text = alice.http.get(PATH, params={"format": "csv"}).text
    assert text == alice.http.get(PATH, headers={"Accept": "text/csv"}).text
    rows, items = list(csv.DictReader(io.StringIO(text))), alice.scores("alice")
    assert [(r["id"], float(r["margin"])) for r in rows] == [(m["id"], m["margin"]) for m in items]
    assert '\'=HYPERLINK("x");=1+1' in [row["subject"] for row in rows]


def test_a_cursor_of_another_order_is_refused(alice):
    cursor = alice.ok("GET", PATH, params={"limit": 1})["next_cursor"]
    for params in ({"cursor": cursor, "sort": "score"}, {"cursor": "nonsense"}):
        assert "cursor" in alice.problem(422, "GET", PATH, params=params)


def test_an_unknown_user_has_no_scores(api):
    assert "no user 'alice'" in api.problem(404, "GET", PATH)


def test_a_new_base_model_rescores_those_it_serves(api):
    api.add_public_mail()
    api.upload("bob", MAIL[:1])
    api.train()
    casino = about("casino", count=1)
    api.upload("alice", casino)
    (before,) = api.scores("alice")
    api.send("/v1/corpora/more/messages", about("casino", count=20, seed=1), label="spam")
    api.train(users=["bob"])
    (after,) = api.scores("alice")
    assert after["model"] == "base"
    assert before["score"] < after["score"] == api.classify("alice", casino)[0]["score"]
