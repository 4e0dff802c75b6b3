"""`serve --processes`: whichever process answers, it is one server."""

import errno
import os
import signal
import socket
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from mailtailor.cli.serving import serve
from mailtailor.errors import Failure
from mailtailor.processes.forking import ForkServer
from tests.support.deliveries import ONE, deliver, listed
from tests.support.made_up import about
from tests.support.processes import frozen, is_alive, one_api_each, pids
from tests.support.programs import eventually, listens
from tests.support.server import Server

MAIL = about("garden", "meeting", count=300)


def samples(api, name):
    families = text_string_to_metric_families(api.http.get("/metrics").text)
    return [sample for family in families for sample in family.samples if sample.name == name]


def test_what_one_process_is_told_the_other_knows(pair):
    with one_api_each(pair) as (first, second):
        first.ok("PUT", "/v1/users/fay", json={})
        for number, (one, other) in enumerate([(first, second), (second, first)]):
            message_id = deliver(one, MAIL[number], "fay")["id"]
            other.ok("PUT", f"/v1/users/fay/messages/{message_id}/label", json={"label": "spam"})
            assert deliver(one, MAIL[number], "fay")["reason"] == "label"
        assert len(listed(second, "fay")) == 4

        key = first.ok("POST", "/v1/keys", json={"scope": "classify"})
        asking = {"content": MAIL[9], "headers": ONE | {"Authorization": f"Bearer {key['key']}"}}
        assert second.ok("POST", "/v1/users/fay/classify", **asking)["items"][0]["model"] == "base"
        second.train(users=["fay"], method="svm")
        assert second.ok("POST", "/v1/users/fay/classify", **asking)["items"][0]["model_version"]
        first.ok("DELETE", f"/v1/keys/{key['id']}")
        second.problem(401, "POST", "/v1/users/fay/classify", **asking)
    assert len(pids(pair, "worker.started")) == 1


def test_the_metrics_are_those_of_all_processes(pair):
    def verdicts(api, process):
        counted = samples(api, "mailtailor_verdicts_total")
        return sum(sample.value for sample in counted if sample.labels["process"] == process)

    with one_api_each(pair) as (first, second):
        before = verdicts(first, "0"), verdicts(first, "1")
        first.classify("x", MAIL[:2])
        second.classify("x", MAIL)  # in a bulk process
        for api in (first, second):
            assert (verdicts(api, "0"), verdicts(api, "1")) == (before[0] + 2, before[1] + 300)
            assert len(samples(api, "mailtailor_users")) == 1


def test_each_process_speaks_spamd_and_a_lost_one_is_replaced(pair):
    (lost,) = pids(pair, "process.started")
    os.kill(lost, signal.SIGKILL)
    (second,) = eventually(lambda: set(pids(pair, "process.started")) - {lost})
    for other in (pair.process.pid, second):
        with frozen(other), socket.create_connection(("127.0.0.1", pair.spamd_port), 60) as client:
            client.sendall(
                b"CHECK SPAMC/1.5\r\nContent-length: %d\r\n\r\n" % len(MAIL[0]) + MAIL[0]
            )
            assert client.recv(17) == b"SPAMD/1.1 0 EX_OK"


def test_no_process_outlives_the_first(tmp_path):
    with Server(tmp_path, "--processes", 2, starter=False) as server:
        for ending in ("terminate", "lose the fork server"):
            server.api.upload("gus", MAIL)
            (second,) = eventually(lambda: pids(server, "process.started"))
            fork_server = int(
                Path(f"/proc/{second}/stat").read_text().rpartition(")")[2].split()[1]
            )
            others = [fork_server, second, *pids(server, "bulk.started")]
            if ending == "lose the fork server":
                os.kill(fork_server, signal.SIGKILL)
                assert server.exit_code() == 1
            else:
                server.process.terminate()
                server.exit_code()
            eventually(lambda: not any(map(is_alive, others)))  # noqa: B023
            assert not listens(server.port)
            if ending != "lose the fork server":
                server.start()


def test_a_system_that_cannot_fork_is_told_so(monkeypatch):
    def refuse():
        raise OSError(errno.EAGAIN, "Too many processes")

    monkeypatch.setattr(os, "fork", refuse)
    with pytest.raises(Failure, match="cannot start a process: Too many"):
        ForkServer().start(print, without=[])
    monkeypatch.delattr(os, "fork")
    with pytest.raises(Failure, match="WSL"):
        serve()
