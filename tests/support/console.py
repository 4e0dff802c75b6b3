"""The console without a browser."""

import re
from html import unescape

from fastapi.testclient import TestClient

from tests.support.api import ADMIN_KEY

OWN_PAGE = {"Sec-Fetch-Site": "same-origin"}


def visitor(api):
    """Someone with a cookie jar and no key, whose requests come from the console's pages."""
    return TestClient(api.http.app, headers=OWN_PAGE, follow_redirects=False)


def signed_in(api, key=ADMIN_KEY):
    http = visitor(api)
    assert http.post("/sign-in", data={"key": key}).status_code == 303
    return http


def new_key(api, scope="user", user=None):
    return api.ok("POST", "/v1/keys", json={"scope": scope, "user": user})


def words_on(response, status=200):
    """What a reader sees, on one line."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"].startswith("text/html")
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def ids_on(response):
    return re.findall(r'data-id="([^"]+)"', response.text)


def link_on(response, rel):
    found = re.search(rf'rel="{rel}" href="([^"]+)"', response.text)
    return found and unescape(found[1])


def attribute_on(response, name):
    return unescape(re.search(rf' {name}="([^"]+)"', response.text)[1])
