"""Redis and PostgreSQL fail under a running cluster, and none of its processes is restarted."""

import signal
from contextlib import contextmanager

import pytest

from tests.support.deployment import MAIL, live_version, versions
from tests.support.made_up import about
from tests.support.programs import eventually

pytestmark = pytest.mark.servers


@contextmanager
def killed(redis):
    redis.kill()
    yield
    redis.start()


@contextmanager
def frozen(redis):
    redis.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        redis.process.send_signal(signal.SIGCONT)


def both_workers_train(cluster):
    cluster.api.upload("bob", MAIL)
    cluster.gates.learned.close()
    job = cluster.ask("alice", "bob")
    assert set(cluster.gates.learned.holding(2)) == {w.process.pid for w in cluster.workers}
    return job


def test_redis_emptied(cluster):
    api = cluster.api
    api.upload("carol", MAIL)
    running = both_workers_train(cluster)
    waiting = cluster.ask("carol")
    eventually(lambda: cluster.redis.ask("LLEN", "mailtailor"), "a message in the queue")
    cluster.redis.ask("FLUSHALL")
    eventually(lambda: cluster.redis.ask("LLEN", "mailtailor"), "the message to be sent again")
    cluster.gates.open()
    assert [api.finished(job)["state"] for job in (running, waiting)] == ["succeeded"] * 2
    assert versions(api, "carol") == [1]


@pytest.mark.parametrize("outage", [killed, frozen])
def test_redis_down(cluster, outage):
    def server_misses_redis():
        log = cluster.server.log()
        return log.rfind("broker.unavailable") > log.rfind("broker.available")

    api = cluster.api
    api.upload("carol", MAIL)
    running = both_workers_train(cluster)
    with outage(cluster.redis):
        waiting = cluster.ask("carol")
        eventually(server_misses_redis)
        cluster.gates.open()
        assert api.finished(running)["state"] == "succeeded"
        api.ok("GET", "/readyz")
        assert api.upload("alice", about("travel", count=5))["added"] == 5
        assert live_version(api) == 1
    assert api.finished(waiting)["state"] == "succeeded"
    both_workers_train(cluster)
    cluster.ask("carol")  # a server talks to Redis only while a task is ready
    eventually(lambda: not server_misses_redis())


def test_postgresql_restarted_between_requests_goes_unnoticed(cluster):
    job = both_workers_train(cluster)
    cluster.postgres.stop()
    cluster.postgres.start()
    cluster.gates.open()
    assert cluster.api.finished(job)["state"] == "succeeded"
    assert cluster.attempts(job) == [1, 1]
    assert [live_version(server.api) for server in cluster.servers] == [1, 1]


def test_postgresql_crashed_as_a_model_goes_live(cluster):
    api, gate = cluster.api, cluster.gates.rescored
    api.train(method="svm")
    acknowledged = api.scores("alice")
    gate.close()
    job = cluster.ask(method="nbm")
    gate.holding()

    cluster.postgres.stop()
    gate.open()
    api.ok("GET", "/healthz")
    for route in ("/readyz", "/v1/users"):  # a stranger isn't told the database's address
        detail = api.problem(503, "GET", route, headers={"Authorization": "Bearer unknown"})
        assert detail == "The database doesn't answer."
    for route in ("classify", "mailbox"):
        assert "database" in api.problem(503, "POST", f"/v1/users/alice/{route}", content=MAIL[0])

    cluster.postgres.start()
    api.ok("GET", "/readyz")
    assert (api.scores("alice"), versions(api)) == (acknowledged, [1])
    cluster.let_leases_lapse()
    assert api.finished(job)["state"] == "succeeded"
    assert live_version(api) == 2
    both_workers_train(cluster)
