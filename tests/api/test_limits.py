import gzip
import socket

import pytest

from mailtailor.training.queue import MOST_WAITING_FOR_A_USER
from mailtailor.uploads import BATCH_MESSAGES
from tests.support.made_up import about, mbox, message

MAILBOX = "/v1/users/alice/mailbox"
BIG = mbox(about("garden", count=40))


@pytest.mark.parametrize(
    "request_",
    [
        lambda: {"content": BIG},
        lambda: {"content": iter([BIG[:4000], BIG[4000:]])},
        lambda: {"content": gzip.compress(BIG), "headers": {"Content-Encoding": "gzip"}},
        lambda: {"files": {"files": ("a.mbox", BIG)}},
    ],
    ids=["plain", "chunked", "compressed", "form"],
)
def test_upload_size(make_api, request_):
    api = make_api(max_upload_size=5000)
    assert len(gzip.compress(BIG)) < 5000 < len(BIG)
    assert "5,000 bytes" in api.problem(413, "POST", MAILBOX, **request_())
    assert api.ok("GET", "/v1/users")["items"] == []


@pytest.mark.parametrize("kind", ["message/rfc822", "text/plain"])
def test_message_size(make_api, kind):
    request = {"content": message("word " * 300), "headers": {"Content-Type": kind}}
    api = make_api(max_message_size="1KB")
    assert "1,000 bytes" in api.problem(413, "POST", "/v1/users/alice/classify", **request)


def test_json_size(make_api):
    make_api(max_json_size=100).problem(413, "POST", "/v1/trainings", json={"users": ["a" * 200]})


def test_expanded_size(make_api):
    api = make_api(max_expanded_size=5000)
    assert "expands" in api.problem(413, "POST", MAILBOX, content=gzip.compress(BIG))


def test_mime_depth(make_api):
    nested = b"Subject: Fwd\nContent-Type: message/rfc822\n\n" * 4 + message("Hello")
    assert make_api().ok("POST", MAILBOX, content=nested)["added"] == 1
    assert "nested" in make_api(max_mime_depth=2).problem(422, "POST", MAILBOX, content=nested)


def test_text_read_per_message(make_api):
    api = make_api(max_text_size=100)
    api.add_public_mail()
    api.train()
    text = "offer1 " + "filler " * 20 + "offer2"
    (item,) = api.classify("alice", [message(text)], explain=True)
    assert {term.get("word") for term in item["explanation"]} & {"offer1", "offer2"} == {"offer1"}


def test_a_full_mailbox_reports_what_was_stored(make_api):
    api = make_api(max_messages_per_user=BATCH_MESSAGES + 1)
    rows = b"".join(b"0 %d:1\n" % n for n in range(BATCH_MESSAGES + 2))
    response = api.http.post(MAILBOX, content=rows, headers={"Content-Type": "text/x-svmlight"})
    assert response.status_code == 422
    assert "MAX_MESSAGES_PER_USER" in response.json()["detail"]
    assert (
        response.json()["added"] == api.ok("GET", "/v1/users/alice")["messages"] == BATCH_MESSAGES
    )


def test_messages_per_classify(make_api):
    make_api(max_messages_per_classify=39).problem(413, "POST", "/v1/users/a/classify", content=BIG)


def test_queued_jobs(make_api):
    api = make_api(max_queued_jobs=1)
    api.add_public_mail()
    api.upload("alice", about("garden", count=1))
    api.ok("POST", "/v1/trainings", json={"method": "svm"})
    api.problem(429, "POST", "/v1/trainings", json={"method": "nbm"})
    api.work()
    api.ok("POST", "/v1/trainings", json={"method": "nbm"})


@pytest.mark.parametrize("path", ["/v1/users/a%00b", "/v1/users?search=%00"])
def test_nul_never_reaches_the_database(api, path):
    assert "NUL" in api.problem(422, "GET", path)


def start_upload(server, length, key=None):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(
        f"POST /v1/users/slow/mailbox HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n"
        f"Authorization: Bearer {key or server.key}\r\n\r\nFrom ".encode()
    )
    return connection


def test_refusals_come_before_the_body(server):
    with start_upload(server, 10**12) as too_large, start_upload(server, 10**6, "no") as stranger:
        assert too_large.recv(12) == b"HTTP/1.1 413"
        assert stranger.recv(12) == b"HTTP/1.1 401"


def test_stalled_uploads_hold_nobody_up_and_store_nothing(server):
    stalled = [start_upload(server, 10**6) for _ in range(60)]  # more than there are threads
    assert "score" in server.api.classify("nobody", [message("Hello")])[0]
    for connection in stalled:
        connection.close()
    server.api.problem(404, "GET", "/v1/users/slow")


def test_one_user_cannot_fill_the_queue(api):
    api.add_public_mail()
    for user in ("alice", "bob"):
        api.upload(user, about("garden", count=1))
    ask = {"headers": api.new_key("user", "alice")}
    for turn in range(MOST_WAITING_FOR_A_USER):
        api.ok("POST", "/v1/trainings", json={"method": ("svm", "nbm")[turn % 2]}, **ask)
    assert "alice" in api.problem(429, "POST", "/v1/trainings", json={"method": "tpn2"}, **ask)
    api.ok("POST", "/v1/trainings", json={"users": ["bob"]})
