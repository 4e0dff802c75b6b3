from unittest.mock import ANY

import pytest

from tests.support.made_up import about, message

MAIL = about("garden", "meeting", count=30) + about("offer", "casino", count=20)
TRAININGS = "/v1/trainings"


@pytest.fixture
def ready(api):
    api.add_public_mail()
    api.upload("alice", MAIL)
    return api


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"method": "magic"}, 422, "Choose from"),
        ({"method": "tpn2", "params": {"p": 1.5}}, 422, "less than 1"),
        ({"method": "tpn2", "params": {"q": 1}}, 422, "It takes w, p"),
        ({"method": "roc-svm", "params": {"max_iter": 0}}, 422, "max_iter"),
        ({"users": ["bob"]}, 404, "no user 'bob'"),
        ({"users": []}, 422, "at least 1"),
        ({"corpora": ["missing"]}, 404, "no corpus 'missing'"),
        ({"corpora": ["junk"]}, 422, "no ham in the corpora (junk)"),
        ({"metod": "svm"}, 422, "metod"),
    ],
)
def test_a_bad_request_is_refused_before_it_is_queued(ready, request_, status, cause):
    ready.send("/v1/corpora/junk/messages", MAIL[-2:], label="spam")
    assert cause in ready.problem(status, "POST", TRAININGS, json=request_)
    assert ready.ok("GET", "/v1/jobs")["items"] == []


def test_json_sent_as_a_form_is_told_what_to_do(ready):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "application/json" in ready.problem(422, "POST", TRAININGS, content="{}", headers=form)


def test_a_job_goes_from_queued_to_succeeded(ready):
    job = ready.ok("POST", TRAININGS, json={"method": "tpn2", "params": {"p": 0.4}})
    assert (job["state"], job["progress"]) == ("queued", 0)
    assert ready.finished(job) == job | {"state": "succeeded", "progress": 1, "warning": ANY}
    tasks = ready.ok("GET", f"/v1/jobs/{job['id']}/tasks")["items"]
    assert [(t["user"], t["model_version"]) for t in tasks] == [(None, 0), ("alice", 1)]
    model = ready.ok("GET", "/v1/users/alice/models/1")
    assert (model["params"], model["messages"], len(model["stages"])) == ({"p": 0.4}, 50, 3)

    ready.ok("DELETE", f"/v1/jobs/{job['id']}")
    ready.problem(404, "GET", f"/v1/jobs/{job['id']}")


@pytest.mark.parametrize("method", [None, "tpn2", "s-em", "roc-svm", "biased-svm"])
def test_one_message_gets_the_base_model_and_a_warning(ready, method):
    ready.upload("bob", [message("Hello")])
    ready.train(users=["bob"], method=method)
    assert "base model" in ready.ok("GET", "/v1/users/bob")["model"]["warning"]
    assert ready.classify("bob", MAIL)[0]["score"] == ready.classify("nobody", MAIL)[0]["score"]


def test_equal_requests_share_a_job_unless_another_came_between(ready):
    def ask(method):
        return ready.ok("POST", TRAININGS, json={"method": method})["id"]

    first, again, other, last = ask("svm"), ask("svm"), ask("nbm"), ask("svm")
    assert first == again
    assert len({first, other, last}) == 3
    assert [job["id"] for job in ready.ok("GET", "/v1/jobs")["items"]] == [last, other, first]
    ready.work()
    assert ready.ok("GET", "/v1/users/alice")["model"]["method"] == "svm"


def test_a_cancelled_job_trains_nothing(ready):
    job = ready.ok("POST", TRAININGS)
    assert ready.ok("POST", f"/v1/jobs/{job['id']}/cancel")["state"] == "cancelled"
    assert ready.finished(job)["state"] == "cancelled"
    assert ready.ok("GET", "/v1/users/alice")["model"] is None


def test_deleting_a_user_cancels_only_the_training_that_had_not_ended(ready):
    ready.train(method="nbm")
    done = ready.train(users=["alice"], method="nbm")
    waiting = ready.ok("POST", TRAININGS, json={"users": ["alice"]})
    ready.ok("DELETE", "/v1/users/alice")
    assert [ready.finished(job)["state"] for job in (done, waiting)] == ["succeeded", "cancelled"]


def test_a_user_without_a_corpus_is_skipped_and_named_unless_asked_for(ready):
    rows = {"content": "0 1:1\n", "headers": {"Content-Type": "text/x-svmlight"}}
    ready.ok("POST", "/v1/users/vectors/mailbox", **rows)
    assert "no corpus" in ready.problem(422, "POST", TRAININGS, json={"users": ["vectors"]})
    job = ready.ok("POST", TRAININGS, json={"method": "base"})
    assert (job["state"], job["progress"]) == ("queued", 0)
    assert ready.train(method="base") == job | {"state": "succeeded", "progress": 1}
    assert job["warning"].startswith("vectors: Not trained. There is no corpus")
    tasks = ready.ok("GET", f"/v1/jobs/{job['id']}/tasks")["items"]
    assert [(t["user"], t["state"]) for t in tasks[1:]] == [
        ("alice", "succeeded"),
        ("vectors", "skipped"),
    ]
    ready.ok("DELETE", "/v1/corpora/public")
    assert "no corpus" in ready.problem(422, "POST", TRAININGS)


def test_a_model_that_calls_nothing_spam_comes_with_a_warning(ready):
    ready.upload("clean", about("garden", "meeting", count=30, seed=1))
    assert ready.train(method="base")["warning"] is None
    timid = {"method": "biased-svm", "params": {"C_positive": 1e-4, "C_unlabelled": 1}}
    assert ready.train(**timid)["warning"].startswith("alice: This model calls none of 50")
    assert ready.scores("alice", verdict="spam") == []
    assert "not even the spam" in ready.ok("GET", "/v1/users/clean")["model"]["warning"]


def test_a_job_fails_with_the_reason_and_the_last_model_stays(ready):
    ready.train(method="svm")
    job = ready.ok("POST", TRAININGS)
    ready.ok("DELETE", "/v1/corpora/public")
    failed = ready.finished(job)
    assert failed["state"] == "failed"
    assert failed["error"].startswith("alice: There is no corpus")
    assert ready.classify("alice", MAIL[:1])[0]["model_version"] == 1


def test_a_message_in_two_corpora_counts_once(ready):
    ready.train(method="svm")
    once = ready.classify("alice", MAIL)
    ready.add_public_mail("twin")
    ready.train(method="svm")
    assert [m["score"] for m in ready.classify("alice", MAIL)] == [m["score"] for m in once]


def test_only_the_last_models_are_kept(make_api):
    api = make_api(keep_models=2)
    api.add_public_mail()
    api.upload("alice", MAIL[:1])
    for _ in range(3):
        api.train()
    assert [m["version"] for m in api.ok("GET", "/v1/users/alice/models")["items"]] == [3, 2]


def test_methods_are_listed_with_their_params(api):
    methods = {m["name"]: m for m in api.ok("GET", "/v1/methods")["items"]}
    assert methods.keys() >= {"tpn2", "nbm", "svm", "s-em", "roc-svm", "biased-svm"}
    assert methods["tpn2"]["params"]["properties"]["w"]["default"] > 1
    assert [name for name, method in methods.items() if method["default"]] == ["adaptive"]
