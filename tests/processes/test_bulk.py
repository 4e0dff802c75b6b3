"""Long work runs in other processes, gives the same answers there, and harms nobody else."""

import bz2
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache

import pytest

from mailtailor.store.database import Database
from tests.support.api import MBOX
from tests.support.deliveries import ONE, listed
from tests.support.made_up import about, mbox, message
from tests.support.processes import is_alive, one_api_each, pids
from tests.support.programs import eventually

HAM, SPAM = about("garden", "meeting", count=200), about("offer", "casino", count=200)


@cache
def endless():
    """A few kilobytes that take many minutes to read: compressed files may be joined."""
    return bz2.compress(mbox([message("\u3316" * 150_000)] * 2)) * 2000


def start_endless(server, user, key):
    """A connection on which such a request is under way."""
    client = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST /v1/users/{user}/classify HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Authorization: {key['Authorization']}\r\nContent-Length: {len(endless())}\r\n\r\n"
    client.sendall(head.encode() + endless())
    return client


def test_a_large_upload_is_shared_out_and_comes_back_in_order(pair):
    padding = "X-Padding: " + "x" * 6000 + "\n"
    mail = [padding.encode() + raw for raw in HAM + SPAM]
    mail[7] = b"%PDF-1.7\n"
    in_small_parts = [i for n in range(0, 400, 8) for i in pair.api.classify("x", mail[n : n + 8])]
    assert pair.api.classify("x", mail) == in_small_parts
    assert len(pids(pair, "bulk.started")) >= 2

    (item,) = pair.api.classify("x", [message("meeting1 " * 300_000)])
    assert item["verdict"]
    assert "cannot be read" in pair.api.problem(
        422, "POST", "/v1/users/x/classify", content=mbox([b"%PDF-1.7\n" * 300_000]), headers=MBOX
    )


def test_every_kind_of_long_request(pair):
    api, ann = pair.api, "/v1/users/ann"
    receipt = api.upload("ann", [*HAM, b"%PDF-1.7\n"], folder="Inbox")
    assert (receipt["added"], receipt["skipped"][0]["index"]) == (200, 200)
    delivered = api.send(f"{ann}/deliveries", SPAM)["items"]
    assert len(listed(api, "ann", limit=1000)) == 200
    assert api.ok("GET", f"{ann}/report")["total"]["deliveries"] == 200
    assert api.ok("GET", "/v1/report", params={"step": "week"})["user_count"] >= 1

    files = [("spam", ("s.mbox", mbox(SPAM))), ("ham", ("h.mbox", mbox(HAM)))]
    of_mail = api.ok("POST", f"{ann}/evaluations", files=files)
    labels = {item["id"]: "ham" for item in api.scores("ann")}
    of_ham = api.ok("POST", f"{ann}/evaluations", json={"labels": labels})
    assert (of_ham["ham"], of_ham["spam"]) == (400, 0)
    labels |= {item["id"]: "spam" for item in delivered}
    of_ids = api.ok("POST", "/v1/evaluations", json={"users": {"ann": labels}})["users"]["ann"]
    assert of_ids["personal"]["auc"] == of_mail["personal"]["auc"] > 0.9

    rules = api.ok("POST", f"{ann}/senders", params={"rule": "deny"}, content="a@b.example\n?\n")
    assert (rules["added"], rules["skipped"][0]["line"]) == (1, 2)
    api.upload("ann", about("travel", count=1500))
    exported = api.http.get(f"{ann}/export").content
    api.ok("POST", "/v1/users/ann2/import", content=exported)
    assert api.scores("ann2") == api.scores("ann")
    assert "cut short" in api.problem(422, "POST", "/v1/users/ann3/import", content=b"")


def test_the_consoles_long_requests(pair):
    http, own = pair.api.http, {"Sec-Fetch-Site": "same-origin"}
    http.post("/sign-in", data={"key": pair.key}, headers=own)

    def page(path, **request):
        response = http.post(path, headers=own, **request)
        assert response.status_code == 200, response.text
        return response.text

    page("/upload", params={"user": "bea"}, files={"files": ("Inbox.mbox", mbox(HAM + SPAM))})
    assert "offer1" in page("/users/bea/try", data={"text": "offer1 offer2"})
    assert "common" in page("/try", files={"files": ("one.eml", SPAM[0])})
    rows = [f"{i['id']},{'spam' if i['margin'] > 0 else 'ham'}" for i in pair.api.scores("bea")]
    labels = "\n".join(["id,label", *rows]).encode()
    assert "AUC" in page("/users/bea/evaluation", files={"labels": ("labels.csv", labels)})


def test_endless_work_leaves_others_their_turn_and_ends_with_its_client_or_key(pair):
    api = pair.api
    api.ok("PUT", "/v1/users/mallory", json={})
    made = [api.ok("POST", "/v1/keys", json={"scope": "user", "user": "mallory"}) for _ in "ab"]
    leaving, revoked = ({"Authorization": f"Bearer {key['key']}"} for key in made)
    with closing(start_endless(pair, "mallory", revoked)) as staying:
        clients = [start_endless(pair, "mallory", leaving) for _ in range(20)]
        assert api.upload("carol", HAM)["added"] == 200
        busy = pids(pair, "bulk.started")
        assert len(busy) <= 2 * (4 + 3)  # of each process, Mallory's share and the idle ones
        for client in clients:
            client.close()
        api.ok("DELETE", f"/v1/keys/{made[1]['id']}")
        assert staying.recv(12) == b"HTTP/1.1 401"
    eventually(lambda: pair.log().count('"status": 499') == 20, "the work to be given up")
    eventually(lambda: not all(map(is_alive, busy)), "its processes to end")


def test_a_bulk_process_that_dies_costs_one_request(pair):
    request = {"content": mbox(HAM), "headers": MBOX}
    pair.gates.stored.close()
    with ThreadPoolExecutor() as threads:
        failing = threads.submit(pair.api.problem, 503, "POST", "/v1/users/dan/mailbox", **request)
        os.kill(*pair.gates.stored.holding(), signal.SIGKILL)
        pair.gates.open()
        assert "was lost" in failing.result()
    for idle in pids(pair, "bulk.started"):
        os.kill(idle, signal.SIGKILL)
    eventually(lambda: not pids(pair, "bulk.started"))
    assert pair.api.upload("dan", HAM)["added"] == 200


@pytest.mark.parametrize("scope", ["user", "feedback"])
def test_scoring_waits_for_no_writer(pair, scope):
    name = f"eve-{scope}"
    pair.api.upload(name, SPAM[:2], label="spam")
    key = pair.api.new_key(scope, name if scope == "user" else None)
    path = f"/v1/users/{name}/messages/{pair.api.scores(name)[0]['id']}/label"
    body = '{"label": "ham"}'
    request = f"PUT {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {key['Authorization']}\r\n"
    request += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"

    db = Database(f"sqlite:///{pair.folder / 'mailtailor.db'}")
    with one_api_each(pair) as apis, closing(db), db.writing():
        writers = [socket.create_connection(("127.0.0.1", pair.port), 60) for _ in range(120)]
        for writer in writers:
            writer.sendall(request.encode())
        for api in apis * 3:
            api.ok("GET", "/readyz")
            api.ok("POST", f"/v1/users/{name}/classify", content=HAM[0], headers=ONE)
            assert len(api.classify(name, HAM[:3]) + api.classify(name, HAM)) == 203
            if scope == "user":  # nor does one user's crowd hold up the others' reading
                api.ok("GET", "/v1/corpora")
    for writer in writers:
        with writer:
            assert writer.recv(12) == b"HTTP/1.1 200"
