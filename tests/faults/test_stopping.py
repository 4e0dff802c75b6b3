"""SIGTERM: work that is under way is finished, and no more is begun."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from mailtailor.jobs.scheduler import take_back_lapsed
from mailtailor.store.tables import tasks
from tests.support.deployment import MAIL, live_version
from tests.support.fixtures import running_api
from tests.support.gates import Gates
from tests.support.made_up import about
from tests.support.programs import eventually, listens
from tests.support.server import Worker


def test_a_server_finishes_its_requests_and_trainings(standalone):
    server, api, gates = standalone.server, standalone.api, standalone.gates
    gates.learned.close()
    job = standalone.ask("alice")
    gates.learned.holding()
    gates.stored.close()
    with ThreadPoolExecutor() as threads:
        upload = threads.submit(api.upload, "alice", about("travel", count=5))
        gates.stored.holding()
        server.process.terminate()
        eventually(lambda: not listens(server.port), "the server to refuse connections")
        gates.stored.open()
        assert upload.result()["added"] == 5
    standalone.wait_for_event("worker.stopping")
    gates.learned.open()
    assert server.exit_code() == -signal.SIGTERM
    with standalone.db.reading() as tx:
        assert tx.scalar(select(tasks.c.state).where(tasks.c.job_id == job["id"])) == "succeeded"


@pytest.mark.servers
def test_celery_workers_finish_their_tasks_and_take_no_more(cluster):
    api, gate = cluster.api, cluster.gates.learned
    for user in ("bob", "carol"):
        api.upload(user, MAIL)
    gate.close()
    job = cluster.ask()
    gate.holding(2)
    for worker in cluster.workers:
        worker.process.terminate()
    eventually(lambda: all(worker.has_logged("worker.stopping") for worker in cluster.workers))
    gate.open()
    assert [worker.exit_code() for worker in cluster.workers] == [0, 0]
    states = [task["state"] for task in api.ok("GET", f"/v1/jobs/{job['id']}/tasks")["items"]]
    assert states == ["succeeded", "succeeded", "queued"]

    cluster.workers[0].start()
    assert api.finished(job)["state"] == "succeeded"


def test_a_training_that_outlasts_the_drain_is_taken_over_when_its_lease_ends(tmp_path):
    url, gates = f"sqlite:///{tmp_path / 'mailtailor.db'}", Gates(tmp_path)
    settings = {"lease_seconds": 0.5, "drain_seconds": 1}
    worker = gates.fit(Worker(tmp_path / "worker", database_url=url, **settings))
    with running_api(tmp_path, url, **settings) as api:

        def last_heard():
            with api.service.db.reading() as tx:
                return tx.scalar(select(tasks.c.seen_at).where(tasks.c.state == "running"))

        api.add_public_mail()
        api.upload("alice", MAIL)
        job = api.ok("POST", "/v1/trainings", json={"method": "nbm"})
        gates.learned.close()
        with worker:
            gates.learned.holding()
            first = last_heard()
            eventually(lambda: last_heard() > first, "the lease to be renewed")
            worker.process.terminate()
            assert worker.exit_code() == 1
        eventually(lambda: take_back_lapsed(api.service) or not last_heard(), "the lease to end")
        assert api.finished(job)["state"] == "succeeded"
        assert live_version(api) == 1
