"""A query parameter that a route doesn't take changes nothing, and is named."""

import pytest

from tests.support.fixtures import running_api

HEADER = "Mailtailor-Ignored-Parameters"


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with running_api(tmp_path_factory.mktemp("parameters")) as api:
        api.http.post("/v1/users/ann/mailbox", content=b"Subject: Lunch\n\nAt noon?\n")
        yield api.http


def test_they_are_named_in_a_header_and_the_log_without_their_values(http, caplog):
    response = http.get("/v1/users/ann/messages?serach=secret&limit=5&sort=date&_")
    assert response.json() == http.get("/v1/users/ann/messages").json()
    assert response.headers[HEADER] == "_, serach"
    (record,) = (r for r in caplog.records if r.message == "request.parameters_ignored")
    assert record.facts == {"route": "/v1/users/{user}/messages", "names": ["_", "serach"]}


def test_names_stay_text_and_few(http):
    assert http.get("/v1/users?a%0D%0Ab:%1B,é=1").headers[HEADER] == "a%0D%0Ab%3A%1B%2C%C3%A9"
    many = {f"{number}{'x' * 99}": 1 for number in range(99)}
    assert len(http.get("/v1/users", params=many).headers[HEADER]) < 600


def test_no_documented_parameter_is_named(http):
    for path, operations in http.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            taken = {p["name"]: "?" for p in operation.get("parameters", []) if p["in"] == "query"}
            if taken:
                response = http.request(method, path, params=taken | {"other": 1})
                assert response.headers[HEADER] == "other", (method, path)
