import json

from prometheus_client.parser import text_string_to_metric_families

from tests.support.made_up import about
from tests.support.programs import eventually


def test_metrics_count_without_naming_users(api):
    def samples():
        families = text_string_to_metric_families(api.http.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    api.add_public_mail()
    api.upload("alice", about("meeting", count=3))
    api.train(method="svm")
    verdicts = ("mailtailor_verdicts_total", "personal", "ham")
    before = samples().get(verdicts, 0)
    api.classify("alice", about("meeting", count=2))
    after = samples()
    assert after[verdicts] == before + 2
    assert after["mailtailor_messages",] == 3
    assert after["mailtailor_tasks", "succeeded"] == 2
    assert "alice" not in str(after)


def test_a_request_id_leads_from_the_problem_to_the_log(server):
    response = server.api.http.get("/v1/users/nobody", headers={"X-Request-ID": "from-the-proxy"})
    assert response.json()["request_id"] == response.headers["x-request-id"] == "from-the-proxy"
    (line,) = eventually(lambda: [x for x in server.log().splitlines() if "from-the-proxy" in x])
    assert json.loads(line).items() >= {"route": "/v1/users/{user}", "status": 404}.items()


def test_unknown_routes_and_methods_are_problems(api):
    api.problem(404, "GET", "/v1/nothing")
    api.problem(405, "PUT", "/v1/users")
