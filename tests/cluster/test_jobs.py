"""Jobs on real workers: children of the server on SQLite, and Celery's on PostgreSQL."""

from tests.support.deployment import MAIL, live_version, versions


def test_the_main_job_runs_with_the_default_method(deployment):
    api = deployment.api
    api.train()
    ids = [item["id"] for item in api.classify("alice", MAIL)]
    labels = dict(zip(ids, ["ham"] * 30 + ["spam"] * 20, strict=True))
    evaluation = api.ok("POST", "/v1/users/alice/evaluations", json={"labels": labels})
    assert evaluation["personal"]["auc"] > 0.9
    assert live_version(api) == 1


def test_a_training_of_all_users_spreads_over_the_workers(deployment):
    api, gate = deployment.api, deployment.gates.learned
    for user in ("bob", "carol", "dave"):
        api.upload(user, MAIL)
    gate.close()
    job = deployment.ask()
    assert len(set(gate.holding(2))) == 2
    underway = api.ok("GET", f"/v1/jobs/{job['id']}")
    assert underway["state"] == "running"
    assert underway["stage"]
    assert underway["progress"] < 1

    gate.open()
    assert api.finished(job)["state"] == "succeeded"
    assert deployment.attempts(job) == [1, 1, 1, 1]
    assert [versions(api, user) for user in ("alice", "bob", "carol", "dave")] == [[1]] * 4


def test_a_users_trainings_take_turns_and_the_last_one_asked_for_goes_live(deployment):
    api, gate = deployment.api, deployment.gates.learned
    api.upload("bob", MAIL)
    gate.close()
    deployment.ask("alice", method="nbm")
    gate.holding()
    second, bobs = deployment.ask("alice", method="svm"), deployment.ask("bob")
    gate.holding(2)
    assert (deployment.state(second), deployment.state(bobs)) == ("queued", "running")

    gate.open()
    api.finished(second)
    models = api.ok("GET", "/v1/users/alice/models")["items"]
    assert [(m["method"], m["live"]) for m in models] == [("svm", True), ("nbm", False)]


def test_requests_during_a_training_lead_to_one_more(deployment):
    gate = deployment.gates.learned
    gate.close()
    first = deployment.ask("alice")
    gate.holding()
    (again,) = {deployment.ask("alice")["id"] for _ in range(5)}
    assert again != first["id"]  # the first may have missed the newest mail
    gate.open()
    deployment.api.finished({"id": again})
    assert versions(deployment.api) == [2, 1]


def test_a_running_job_is_cancelled_and_the_old_model_serves_throughout(deployment):
    api, gate = deployment.api, deployment.gates.learned
    api.train(method="svm")
    gate.close()
    job = deployment.ask()
    gate.holding()
    assert live_version(api) == 1
    assert api.ok("POST", f"/v1/jobs/{job['id']}/cancel")["state"] == "cancelled"

    gate.open()
    deployment.wait_for_event("task.abandoned", job)
    assert (deployment.state(job), versions(api), live_version(api)) == ("cancelled", [1], 1)


def test_a_job_that_cannot_run_fails_with_the_reason(deployment):
    api, gate = deployment.api, deployment.gates.learned
    api.add_public_mail("brief")
    gate.close()
    deployment.ask("alice")
    gate.holding()
    job = api.ok("POST", "/v1/trainings", json={"corpora": ["brief"]})
    api.ok("DELETE", "/v1/corpora/brief")
    gate.open()
    failed = api.finished(job)
    assert failed["state"] == "failed"
    assert failed["error"].startswith("alice: There is no corpus")
    api.train(method="svm")
    assert live_version(api) == 2
