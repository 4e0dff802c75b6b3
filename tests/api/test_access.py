"""Every route of the OpenAPI document, with every kind of key."""

import logging
from unittest.mock import ANY

import pytest

from mailtailor.data_folder import KEY_FILE
from tests.support.made_up import about, message

OPEN = {"check_health", "check_readiness"}
CLASSIFY = {"classify_mail"}
DELIVER = CLASSIFY | {"deliver_mail", "deliver_to_all"}
TEACH = DELIVER | {"put_user", "add_mail", "set_label", "forget_label"}
# They name no user in their address, and show a user's key only that user's part.
OWN_PART = {"list_methods", "list_jobs"}
OF_A_JOB = {"read_job", "list_tasks", "cancel_job"}


@pytest.fixture
def statuses(api):
    """What each operation on Alice and her things answers to the given headers."""
    api.add_public_mail()
    api.upload("alice", about("garden", count=2))
    api.upload("bob", about("garden", count=2))
    job = api.train(users=["alice"])
    message_id = api.scores("alice")[0]["id"]
    bodies = {
        "start_training": {"users": ["alice"]},
        "evaluate_users": {"users": {"alice": {}}},
        "create_key": {"scope": "admin"},
    }

    def ask(headers):
        found = {}
        for path, operations in api.ok("GET", "/openapi.json")["paths"].items():
            id = job["id"] if "jobs" in path else message_id
            url = path.format(user="alice", name="public", version=1, id=id, sender="a.example")
            url += "?recipient=alice" if path == "/v1/deliveries" else ""
            for method, operation in operations.items():
                name = operation["operationId"]
                response = api.http.request(method, url, json=bodies.get(name, {}), headers=headers)
                found[name] = response.status_code
        return found

    return ask


def let_in(statuses, refusal):
    return {name for name, status in statuses.items() if status != refusal}


@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer wrong", "Basic the-admin-key"])
def test_without_a_key(statuses, header):
    assert let_in(statuses({"Authorization": header}), 401) == OPEN


def test_with_another_users_key(api, statuses):
    bob = api.new_key("user", "bob")
    found = statuses(bob)
    assert let_in(found, 403) == OPEN | OWN_PART | OF_A_JOB
    assert {found[name] for name in OF_A_JOB} == {404}
    assert api.ok("GET", "/v1/jobs", headers=bob)["items"] == []
    assert api.problem(403, "GET", "/v1/users/nobody", headers=bob) == api.problem(
        403, "GET", "/v1/users/alice", headers=bob
    )


@pytest.mark.parametrize(
    ("scope", "user", "allowed"),
    [
        ("classify", None, CLASSIFY),
        ("classify", "bob", set()),
        ("deliver", None, DELIVER),
        ("deliver", "bob", set()),
        ("feedback", None, TEACH),
        ("feedback", "bob", set()),
        ("metrics", None, {"read_metrics"}),
    ],
)
def test_with_a_limited_key(api, statuses, scope, user, allowed):
    assert let_in(statuses(api.new_key(scope, user)), 403) == OPEN | allowed


def test_a_user_manages_their_own_filter_but_not_their_names(api):
    api.add_public_mail()
    for name in ("alice", "bob"):
        api.upload(name, about("garden", count=2))
    everyone = api.ok("POST", "/v1/trainings")
    alice = api.new_key("user", "alice")

    api.ok("PATCH", "/v1/users/alice", json={"in_pool": False}, headers=alice)
    api.problem(403, "PATCH", "/v1/users/alice", json={"aliases": ["ceo"]}, headers=alice)
    api.ok("POST", f"/v1/jobs/{everyone['id']}/cancel", headers=alice)
    api.work()
    assert api.ok("GET", "/v1/users/bob")["model"]["version"] == 1
    own = api.finished(api.ok("POST", "/v1/trainings", headers=alice))
    assert [t["user"] for t in api.ok("GET", f"/v1/jobs/{own['id']}/tasks")["items"]] == ["alice"]


def test_a_key_is_shown_once_stored_hashed_and_revocable(api):
    made = api.ok("POST", "/v1/keys", json={"scope": "admin", "name": "laptop"})
    secret = made.pop("key")
    headers = {"Authorization": f"Bearer {secret}"}
    assert api.ok("GET", "/v1/keys", headers=headers)["items"] == [made | {"last_used_at": ANY}]
    with api.service.db.reading() as tx:
        assert secret not in str(tx.exec_driver_sql("SELECT * FROM keys").all())
    api.ok("DELETE", f"/v1/keys/{made['id']}")
    api.problem(401, "GET", "/v1/keys", headers=headers)


def test_the_first_start_leaves_a_private_admin_key(make_api, tmp_path):
    make_api(api_key=None)
    file = tmp_path / KEY_FILE
    headers = {"Authorization": f"Bearer {file.read_text().strip()}"}
    assert file.stat().st_mode & 0o777 == 0o600
    assert len(make_api(api_key=None).ok("GET", "/v1/keys", headers=headers)["items"]) == 1


def test_the_log_says_who_changed_what_and_holds_no_mail(api, caplog):
    caplog.set_level(logging.INFO, "mailtailor")
    api.add_public_mail()
    api.upload("alice", [message("confidential", "confidential", "confidential@example.org")])
    api.train()
    key = api.ok("POST", "/v1/keys", json={"scope": "user", "user": "alice"})
    (found,) = api.scores("alice", search="confidential")
    path, headers = (
        f"/v1/users/alice/messages/{found['id']}",
        {"Authorization": f"Bearer {key['key']}"},
    )
    api.ok("PUT", f"{path}/label", json={"label": "ham"}, headers=headers)
    api.ok("POST", "/v1/users/alice/models/1/activate", headers=headers)

    events = [(r.message, r.facts) for r in caplog.records if r.name == "mailtailor"]
    actors = {name: facts.get("actor") for name, facts in events}
    assert actors["label.changed"] == actors["model.activated"] == f"key:{key['id']}"
    assert actors["key.created"] == "key:configured"
    assert "confidential" not in str(events)
    assert key["key"] not in str(events)
