"""What one server changes, the very next request to another sees."""

import pytest

from tests.support.deployment import MAIL, live_version

pytestmark = pytest.mark.servers


@pytest.fixture
def apis(cluster):
    return [server.api for server in cluster.servers]


def test_a_new_model_and_a_rollback(apis):
    one, other = apis
    assert live_version(other) == 0
    for version, method in enumerate(["nbm", "svm"], start=1):
        one.train(method=method)
        assert live_version(other) == version
    one.ok("POST", "/v1/users/alice/models/1/activate")
    assert live_version(other) == 1
    assert other.classify("alice", MAIL) == one.classify("alice", MAIL)


def test_a_label_and_its_removal(apis):
    one, other = apis
    (before,) = other.classify("alice", MAIL[:1])
    assert before["verdict"] != "spam"
    label = f"/v1/users/alice/messages/{before['id']}/label"
    one.ok("PUT", label, json={"label": "spam"})
    assert other.classify("alice", MAIL[:1])[0]["verdict"] == "spam"
    one.ok("DELETE", label)
    assert other.classify("alice", MAIL[:1]) == [before]


def test_a_new_key_and_its_revocation(apis):
    one, other = apis
    key = one.ok("POST", "/v1/keys", json={"scope": "user", "user": "alice"})
    headers = {"Authorization": f"Bearer {key['key']}"}
    other.ok("GET", "/v1/users/alice", headers=headers)
    one.ok("DELETE", f"/v1/keys/{key['id']}")
    assert "revoked" in other.problem(401, "GET", "/v1/users/alice", headers=headers)


def test_a_user_who_is_deleted_and_made_anew(apis):
    one, other = apis
    one.train(method="nbm")
    assert live_version(other) == 1
    one.ok("DELETE", "/v1/users/alice")
    one.upload("alice", MAIL)
    assert live_version(other) == 0


def test_no_process_keeps_anything_on_disk(cluster):
    cluster.api.train(method="nbm")
    for program in (*cluster.servers, *cluster.workers):
        assert {file.name for file in program.folder.iterdir()} <= {"log", "server.url"}
