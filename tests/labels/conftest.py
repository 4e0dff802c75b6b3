from contextlib import ExitStack

import pytest

from tests.support.fixtures import running_api
from tests.support.letters import ALICE
from tests.support.made_up import about


@pytest.fixture(
    scope="package", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)]
)
def site(request, tmp_path_factory):
    """With a base model. These tests share it."""
    with ExitStack() as stack:
        url = None
        if request.param == "postgresql":
            url = stack.enter_context(request.getfixturevalue("postgres").borrowed_database())
        folder = tmp_path_factory.mktemp("site")
        api = stack.enter_context(running_api(folder, url, authserv_ids="MX.example.org, other"))
        api.add_public_mail()
        api.train()
        yield api


@pytest.fixture
def api(site):
    """With the one user Alice, and no rules."""
    site.upload(ALICE, about("garden", count=1))
    yield site
    for user in site.ok("GET", "/v1/users")["items"]:
        site.ok("DELETE", f"/v1/users/{user['name']}")
    for rule in site.ok("GET", "/v1/senders")["items"]:
        site.ok("DELETE", f"/v1/senders/{rule['sender']}")
