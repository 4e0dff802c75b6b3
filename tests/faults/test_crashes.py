"""Processes that are killed or frozen at the worst moment."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from mailtailor.uploads import BATCH_MESSAGES
from tests.support.deployment import MAIL, live_version, versions
from tests.support.made_up import about, mbox


def send_half(server, user, body):
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = (
        f"POST /v1/users/{user}/mailbox HTTP/1.1\r\nHost: test\r\n"
        f"Authorization: Bearer {server.key}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    connection.sendall(head.encode() + body[: len(body) // 2])
    return connection


def test_a_worker_killed_with_its_model_half_published(deployment):
    api, gate = deployment.api, deployment.gates.rescored
    api.train(method="svm")
    before = api.scores("alice")
    gate.close()
    job = deployment.ask(method="nbm")
    (pid,) = gate.holding()
    assert api.scores("alice") == before
    os.kill(pid, signal.SIGKILL)
    gate.open()
    assert (api.scores("alice"), versions(api), live_version(api)) == (before, [1], 1)

    deployment.let_leases_lapse()
    assert api.finished(job)["state"] == "succeeded"
    assert (deployment.attempts(job), versions(api), live_version(api)) == ([2], [2, 1], 2)


def test_a_worker_that_wakes_after_losing_its_lease_publishes_nothing(deployment):
    api, gate = deployment.api, deployment.gates.learned
    gate.close()
    job = deployment.ask(method="nbm")
    (pid,) = gate.holding()
    os.kill(pid, signal.SIGSTOP)
    try:
        gate.open()
        deployment.let_leases_lapse()
        assert api.finished(job)["state"] == "succeeded"
        api.train(method="svm")
    finally:
        os.kill(pid, signal.SIGCONT)
    deployment.wait_for_event("task.abandoned", job)
    assert (versions(api), live_version(api)) == ([2, 1], 2)
    assert api.ok("GET", "/v1/users/alice")["model"]["method"] == "svm"


def test_the_server_killed_during_uploads(deployment):
    server, api, gate = deployment.server, deployment.api, deployment.gates.stored
    label = f"/v1/users/alice/messages/{api.scores('alice')[0]['id']}/label"
    api.ok("PUT", label, json={"label": "spam"})
    acknowledged = api.scores("alice")
    two_batches = about("travel", count=BATCH_MESSAGES + 10)

    gate.close()
    with ThreadPoolExecutor() as threads, send_half(server, "carol", mbox(MAIL)):
        upload = threads.submit(api.upload, "bob", two_batches)
        gate.holding()
        gate.let_through()
        gate.holding()
        server.process.kill()
        with pytest.raises(httpx.TransportError):
            upload.result()
    gate.open()
    if not deployment.workers:
        deployment.wait_for_event("worker.stopping")  # its children don't stay as orphans
    server.kill()

    server.start()
    assert api.scores("alice") == acknowledged
    counts = {user["name"]: user["messages"] for user in api.ok("GET", "/v1/users")["items"]}
    assert counts == {"alice": len(MAIL), "bob": BATCH_MESSAGES}
    again = api.upload("bob", two_batches)
    assert (again["added"], again["duplicates"]) == (10, BATCH_MESSAGES)
