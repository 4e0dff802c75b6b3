"""Requests that cross each other, or a training."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import pytest
from sqlalchemy import func, select

from mailtailor.store.tables import metadata
from tests.support.deployment import MAIL, live_version, versions
from tests.support.made_up import about


def users_rows(deployment):
    owned = [table for table in metadata.tables.values() if "user_id" in table.c]
    with deployment.db.reading() as tx:
        return sum(tx.scalar(select(func.count(table.c.user_id))) for table in owned)


def test_a_user_deleted_during_their_training(deployment):
    api, gate = deployment.api, deployment.gates.learned
    gate.close()
    job = deployment.ask("alice")
    gate.holding()
    api.ok("DELETE", "/v1/users/alice")
    assert users_rows(deployment) == 0
    api.upload("alice", MAIL)  # another person, who must not inherit the model

    gate.open()
    deployment.wait_for_event("task.abandoned", job)
    assert (deployment.state(job), versions(api), live_version(api)) == ("cancelled", [], 0)


def test_a_user_deleted_as_their_model_goes_live(deployment):
    api, gate = deployment.api, deployment.gates.rescored
    gate.close()
    job = deployment.ask("alice")
    gate.holding()
    with ThreadPoolExecutor() as threads:
        deletion = threads.submit(api.ok, "DELETE", "/v1/users/alice")
        assert live_version(api) == 0
        gate.open()
        deletion.result()
    assert api.finished(job)["state"] == "succeeded"
    assert users_rows(deployment) == 0


def test_mail_and_labels_that_arrive_during_a_training_get_its_scores(deployment):
    api, gate = deployment.api, deployment.gates.learned
    api.upload("bob", MAIL[1:])
    gate.close()
    job = deployment.ask("bob")
    gate.holding()
    api.upload("bob", MAIL[:1], label="spam")
    gate.open()
    api.finished(job)
    assert live_version(api, "bob") == 1
    assert api.classify("bob", MAIL[:1])[0]["verdict"] == "spam"


@pytest.mark.parametrize(
    ("owner", "route", "count"),
    [("/v1/users/bob", "mailbox", "messages"), ("/v1/corpora/shared", "messages", "ham")],
)
def test_the_same_mail_uploaded_at_once_is_stored_once(deployment, owner, route, count):
    mail = about("travel", count=100)

    def upload(server, start):
        return server.api.send(f"{owner}/{route}", mail[start:] + mail[:start], label="ham")

    with ThreadPoolExecutor(6) as threads:
        servers = islice(cycle(deployment.servers), 6)
        receipts = list(threads.map(upload, servers, range(0, 60, 10)))
    assert sum(receipt["added"] for receipt in receipts) == 100
    assert sum(receipt["duplicates"] for receipt in receipts) == 500
    assert deployment.api.ok("GET", owner)[count] == 100
    deployment.api.ok("DELETE", owner)
    deployment.api.train(method="svm")  # the base model catches up, for the tests that follow
