"""The queue's rules, with the workers' steps taken one by one on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from mailtailor.jobs.worker import work_once
from mailtailor.store import jobs, tasks
from mailtailor.store.database import now
from mailtailor.training import run
from mailtailor.training.queue import BASE_RECIPE, queue_retrainings
from mailtailor.training.run import run_task
from tests.support.deployment import MAIL, live_version, versions
from tests.support.fixtures import running_api

TRAININGS = "/v1/trainings"


def with_users(api, *users):
    api.add_public_mail()
    api.train()
    for user in users:
        api.upload(user, MAIL)
    return api


def ask(api, *users, method="nbm"):
    return api.ok("POST", TRAININGS, json={"users": users or None, "method": method})


def claim(api):
    with api.service.db.writing() as tx:
        return tasks.claim(tx)


def at_once(count, action):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(lambda _: action(), range(count)))


def test_workers_that_claim_at_once_never_share_a_user(api):
    with_users(api, "alice", "bob", "carol")
    ask(api, method="nbm")
    ask(api, method="svm")
    claimed = list(filter(None, at_once(8, lambda: claim(api))))
    assert len(claimed) == len({task.user_id for task in claimed}) == 3
    assert {task.recipe.method for task in claimed} == {"nbm"}


def test_servers_that_order_at_once_make_one_job(make_api):
    api = with_users(make_api(quiet_seconds=0), "alice")
    assert len(list(filter(None, at_once(6, lambda: queue_retrainings(api.service))))) == 1
    assert len(set(at_once(6, lambda: ask(api)["id"]))) == 1


def test_one_training_answers_all_the_equal_requests_that_came_before_it(api):
    with_users(api, "alice", "bob", "carol")
    asked = [ask(api, "alice", "bob"), ask(api, "alice", "carol"), ask(api)]
    for job in asked:
        assert api.finished(job)["state"] == "succeeded"
        answers = api.ok("GET", f"/v1/jobs/{job['id']}/tasks")["items"]
        assert {task["model_version"] for task in answers} == {1}
    assert [versions(api, user) for user in ("alice", "bob", "carol")] == [[1]] * 3


def test_it_answers_no_request_that_came_later_or_was_cancelled(api):
    with_users(api, "alice", "bob")
    ask(api, "alice")
    cancelled = ask(api, "bob", "alice")
    task = claim(api)
    api.ok("POST", f"/v1/jobs/{cancelled['id']}/cancel")
    later = ask(api, "alice")
    run_task(api.service, task)
    assert api.ok("GET", f"/v1/jobs/{later['id']}")["state"] == "queued"
    answers = api.ok("GET", f"/v1/jobs/{cancelled['id']}/tasks")["items"]
    assert {task["state"] for task in answers} == {"cancelled"}


def test_a_small_job_goes_ahead_of_a_large_one_but_many_never_starve_it(api):
    with_users(api, "alice", "bob", "carol", "dave", "eve")
    large = ask(api, "alice", "bob", "carol", "dave")

    def ended(job):
        return api.ok("GET", f"/v1/jobs/{job['id']}")["state"] == "succeeded"

    for _ in range(12):
        ask(api, "eve", method="svm")
        assert work_once(api.service)
        if ended(large):
            break
    assert ended(large)
    assert versions(api, "eve")


def test_a_task_that_keeps_losing_its_worker_fails_and_frees_the_user(api):
    job = ask(with_users(api, "alice"))
    for _ in range(tasks.MOST_ATTEMPTS):
        assert claim(api)
        with api.service.db.writing() as tx:
            assert tasks.take_back_lapsed(tx, unseen_since=now() + timedelta(days=1)) == 1
    assert "lost 3 times" in api.finished(job)["error"]
    api.train(method="svm")
    assert live_version(api) == 1


def test_a_crash_in_a_method_fails_that_task_alone(api, monkeypatch):
    job = ask(with_users(api, "alice", "bob"))
    with monkeypatch.context() as patch:
        patch.setattr(run, "learn", lambda *_: 1 / 0)
        assert work_once(api.service)
    assert "alice: Training crashed with ZeroDivisionError" in api.finished(job)["error"]
    assert (versions(api, "alice"), versions(api, "bob")) == ([], [1])


@pytest.mark.servers
def test_ids_outlast_32_bits(postgres, tmp_path):
    """100,000 users who are retrained hourly use them up in under three years."""
    with running_api(tmp_path, postgres.new_database()) as api:
        with api.service.db.writing() as tx:
            for table in ("tasks", "models"):
                tx.exec_driver_sql(f"SELECT setval('{table}_id_seq', {2**32})")
        with_users(api, "alice").train(method="nbm")
        assert live_version(api) == 1


@pytest.mark.servers
def test_a_queue_that_the_planner_believes_empty_is_not_read_once_for_each_task(postgres, tmp_path):
    count = 2000
    rows_read = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
        WHERE relname ~ 'tasks' AND relkind IN ('r', 'i')"""
    with running_api(tmp_path, postgres.new_database()) as api, api.service.db.writing() as tx:
        tx.exec_driver_sql("ALTER TABLE tasks DROP CONSTRAINT fk_tasks_user_id")  # spares the users
        new_tasks = [jobs.NewTask(user, "mail", BASE_RECIPE) for user in range(1, count)]
        jobs.add(tx, new_tasks, "digest", automatic=False)
        before = tx.exec_driver_sql(rows_read).scalar()
        assert tasks.ready(tx, limit=200) == 200
        assert tx.exec_driver_sql(rows_read).scalar() - before < 10 * count
