"""Signing in and out, on servers that share only their database."""

from datetime import timedelta

from mailtailor.accounts import sessions
from mailtailor.console.guard import COOKIE
from mailtailor.data_folder import KEY_FILE
from mailtailor.ingest.retention import clear_away
from tests.support.api import ADMIN_KEY
from tests.support.console import new_key, signed_in, visitor, words_on
from tests.support.made_up import about


def is_let_in(http, api=None):
    """With `api`, whether that other server honours the same cookie."""
    cookie = {"Cookie": f"{COOKIE}={http.cookies.get(COOKIE)}"}
    return (visitor(api) if api else http).get("/upload", headers=cookie).status_code == 200


def stored(api):
    with api.service.db.reading() as tx:
        return tx.exec_driver_sql("SELECT * FROM sessions").all()


def test_a_session_holds_on_every_server_until_its_key_or_user_is_gone(make_api):
    one, other = make_api(), make_api()
    one.upload("alice", about("garden", count=1))
    key = new_key(one, "admin")
    admin, alice = signed_in(one, key["key"]), signed_in(one, new_key(one, user="alice")["key"])
    assert is_let_in(admin, other)
    one.ok("DELETE", f"/v1/keys/{key['id']}")
    assert not is_let_in(admin, other)
    assert is_let_in(alice, other)
    one.ok("DELETE", "/v1/users/alice")
    assert not is_let_in(alice, other)
    assert stored(one) == []


def test_a_session_of_the_configured_key_ends_when_that_changes(make_api):
    api = make_api()
    http = signed_in(api)
    assert is_let_in(http, make_api())
    assert not is_let_in(http, make_api(api_key="another"))
    assert not is_let_in(http, make_api(api_key=None))


def test_signing_out_ends_the_session_and_not_only_the_cookie(api):
    http, copy = signed_in(api), visitor(api)
    copy.cookies.set(COOKIE, token := http.cookies[COOKIE])
    assert token not in str(stored(api))
    assert is_let_in(copy)
    http.post("/sign-out")
    assert COOKIE not in http.cookies
    assert not is_let_in(copy)


def test_a_link_signs_in_once_and_is_no_session_or_key(make_api):
    one, other = make_api(), make_api()
    token = sessions.new_link_token(one.service)
    first, second = visitor(other), visitor(one)
    second.cookies.set(COOKIE, token)
    assert not is_let_in(second)
    one.problem(401, "GET", "/v1/users", headers={"Authorization": f"Bearer {token}"})

    first.post("/sign-in", data={"token": token})
    assert is_let_in(first)
    assert first.post("/sign-in", data={"token": token}).headers["location"] == "/"
    for spent in (token, first.cookies[COOKIE]):
        assert "has been used" in words_on(second.post("/sign-in", data={"token": spent}), 403)


def test_the_link_is_for_the_first_key_while_that_is_valid(make_api, tmp_path):
    api = make_api(api_key=None)
    headers = {"Authorization": f"Bearer {(tmp_path / KEY_FILE).read_text().strip()}"}
    http = visitor(api)
    http.post("/sign-in", data={"token": sessions.new_link_token(api.service)})
    assert is_let_in(http)
    (key,) = api.ok("GET", "/v1/keys", headers=headers)["items"]
    api.ok("POST", "/v1/keys", json={"scope": "admin"}, headers=headers)
    api.ok("DELETE", f"/v1/keys/{key['id']}", headers=headers)
    assert not is_let_in(http)
    assert sessions.new_link_token(api.service) is None


def test_links_and_sessions_expire_and_are_cleared_away(api, monkeypatch):
    lasting = signed_in(api)
    for kind in sessions.LIFETIMES:
        monkeypatch.setitem(sessions.LIFETIMES, kind, timedelta(seconds=-1))
    assert not is_let_in(signed_in(api))
    token = sessions.new_link_token(api.service)
    assert "expired" in words_on(visitor(api).post("/sign-in", data={"token": token}), 403)
    clear_away(api.service)
    assert len(stored(api)) == 1
    assert is_let_in(lasting)


def test_the_cookie_is_hidden_from_scripts_and_secure_behind_tls(api):
    def attributes(origin):
        sent = visitor(api).post("/sign-in", data={"key": ADMIN_KEY}, headers={"Origin": origin})
        assert ADMIN_KEY not in sent.headers["set-cookie"]
        return set(sent.headers["set-cookie"].split("; ")[1:])

    plain = attributes("http://testserver")
    assert plain == {"HttpOnly", "Path=/", "SameSite=lax"}
    assert attributes("https://testserver") == plain | {"Secure"}


def test_an_ended_session_says_so_and_remembers_the_page(api):
    page = "/users/alice?search=bank"
    http = visitor(api)
    assert "has ended" not in words_on(http.get(page, follow_redirects=True))
    http.cookies.set(COOKIE, "of an ended session")
    for asked in (
        http.get(page),
        http.post("/users/alice/labels", headers={"Referer": f"http://testserver{page}"}),
        http.get("/users/alice/trainings/1/notice", headers={"Referer": f"https://x{page}"}),
    ):
        signing_in = http.get(asked.headers["location"])
        assert "Your session has ended" in words_on(signing_in)
        assert f'name="next" value="{page}"' in signing_in.text
