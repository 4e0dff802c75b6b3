"""Every route of the console, with every kind of visitor."""

import re

import pytest

from mailtailor.console.app import VIEWS
from tests.support.api import ADMIN_KEY
from tests.support.console import new_key, signed_in, visitor, words_on
from tests.support.made_up import about, mbox

ROUTES = [route for view in VIEWS for route in view.router.routes]
CHANGES = {route.name for route in ROUTES if route.methods != {"GET"}}
OPEN = {"read_asset", "show_sign_in", "show_welcome", "sign_in", "sign_out"}
ADMINS_ONLY = {"change_names", "train_everyone", "show_base_trial", "try_on_base"}
ADMINS_ONLY |= {"show_site_deliveries", "show_site_rules", "change_site_rule", "show_users"}
ADMINS_ONLY |= {"create_sign_in_link", "revoke_sign_in_links", "switch_watch_only"}
FORM = {"method": "svm", "name": "alice", "id": "none", "shown": "none", "is_on": "true"}


@pytest.fixture
def database_url(tmp_path):
    """Who may do what doesn't depend on the database."""
    return f"sqlite:///{tmp_path / 'mailtailor.db'}"


@pytest.fixture
def answers(trained):
    """What each route answers about Alice and her things. Signing out comes last."""
    job = trained.ok("GET", "/v1/jobs")["items"][0]["id"]

    def ask(http, **request):
        found = {}
        for route in sorted(ROUTES, key=lambda route: route.name == "sign_out"):
            path = route.path.format(user="alice", id=job, version=1, stamp=0, name="base.css")
            (method,) = route.methods
            found[route.name] = http.request(
                method, path, params={"user": "alice"}, data=FORM, **request
            )
        assert len(found) == len(ROUTES)
        return found

    return ask


def with_status(answers, status):
    return {name for name, response in answers.items() if response.status_code == status}


def test_without_a_session_every_page_leads_to_signing_in(trained, answers):
    for headers in ({}, {"Authorization": f"Bearer {ADMIN_KEY}"}):
        for name, response in answers(visitor(trained), headers=headers).items():
            assert name in OPEN or response.headers["location"].startswith("/sign-in"), name


def test_a_users_key_shows_nothing_of_another(trained, answers):
    bob = signed_in(trained, new_key(trained, user="bob")["key"])
    assert words_on(bob.get("/users/nobody"), 403) == words_on(bob.get("/users/alice"), 403)
    job = trained.ok("GET", "/v1/jobs")["items"][0]["id"]
    assert bob.get(f"/users/bob/trainings/{job}").status_code == 404
    mail = {"files": mbox(about("garden", count=1))}
    assert bob.post("/upload?user=carol", files=mail).status_code == 403

    found = answers(bob)
    assert found.keys() - with_status(found, 403) - OPEN == {"show_overview", "cancel_job"}
    assert found["show_overview"].headers["location"] == "/users/bob"
    assert found["cancel_job"].status_code == 404
    assert not any("alice" in response.text for response in found.values())


def test_a_user_has_all_of_their_own_pages_but_not_their_names(trained, answers):
    found = answers(signed_in(trained, new_key(trained, user="alice")["key"]))
    assert with_status(found, 403) - OPEN == ADMINS_ONLY
    assert not any(re.search(r"\bbob\b", response.text) for response in found.values())


def test_a_user_cancels_only_their_part_of_a_job(trained):
    job = trained.ok("POST", "/v1/trainings", json={"method": "svm"})["id"]
    bob = signed_in(trained, new_key(trained, user="bob")["key"])
    bob.post(f"/jobs/{job}/cancel")
    tasks = trained.ok("GET", f"/v1/jobs/{job}/tasks")["items"]
    assert {t["user"]: t["state"] for t in tasks} == {"alice": "queued", "bob": "cancelled"}


def test_keys_for_mail_servers_do_not_sign_in(api):
    for scope in ("classify", "feedback", "metrics"):
        refused = visitor(api).post("/sign-in", data={"key": new_key(api, scope)["key"]})
        assert f"not '{scope}'" in words_on(refused, 403)
        assert "set-cookie" not in refused.headers


def test_no_change_is_taken_from_another_site(trained, answers):
    http = signed_in(trained)
    del http.headers["Sec-Fetch-Site"]
    for headers in (
        {},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://testserver"},
        {"Origin": "http://testserver:81"},
        {"Origin": "null"},
    ):
        found = answers(http, headers=headers)
        assert {name for name in found if "own pages" in found[name].text} == CHANGES
        assert with_status(found, 403) == CHANGES
    # All that a browser says over plain HTTP.
    assert http.post("/trainings", headers={"Origin": "http://testserver"}).status_code == 200


def test_every_page_has_a_strict_policy_and_is_not_cached(trained, answers):
    found = answers(signed_in(trained))
    for name in found.keys() - {"read_asset", "export_user", "export_scores"}:
        policy = found[name].headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert found[name].headers["cache-control"] == "no-store"


def test_signing_in_leads_back_but_never_elsewhere(api):
    def after_sign_in(next):
        form = {"key": ADMIN_KEY, "next": next}
        return visitor(api).post("/sign-in", data=form).headers["location"]

    asked = visitor(api).get("/users/a%3Fb@example.org/review")
    assert asked.headers["location"] == "/sign-in?next=%2Fusers%2Fa%253Fb%40example.org%2Freview"
    assert after_sign_in("/users/a%3Fb@example.org/review") == "/users/a%3Fb@example.org/review"
    assert after_sign_in("/users/al?search=a+b&sort=-score") == "/users/al?search=a+b&sort=-score"
    for elsewhere in ("https://x.invalid", "//x.invalid", "/\\x.invalid", "/\t/x.invalid"):
        assert after_sign_in(elsewhere) == "/"


def test_the_console_stays_out_of_the_api(api):
    assert signed_in(api).get("/v1/users").status_code == 401
    assert not api.ok("GET", "/openapi.json")["paths"].keys() & {route.path for route in ROUTES}
    browser = {"Accept": "text/html"}
    assert "no page" in words_on(api.http.get("/nothing", headers=browser), 404)
    api.problem(404, "GET", "/v1/nothing", headers=browser)
    api.problem(404, "GET", "/nothing")
    assert "no page" in words_on(api.http.get("/users/alice/names", headers=browser), 404)
    assert api.http.get("/users/alice/names").headers["allow"] == "POST"
