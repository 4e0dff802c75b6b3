"""Fixtures for every folder."""

from contextlib import ExitStack, closing, contextmanager

import pytest
from fastapi.testclient import TestClient

from mailtailor.server import create_app
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.startup import prepare
from tests.support.api import ADMIN_KEY, Api
from tests.support.postgres import Postgres
from tests.support.server import Server


@contextmanager
def running_api(folder, database_url=None, **settings):
    """The API in this process with the given settings, by default without the starter corpus."""
    usual = {"database_url": database_url, "api_key": ADMIN_KEY, "starter": False}
    service = Service(Settings(data_dir=folder, **usual | settings))
    with closing(service.db):
        prepare(service)
        headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
        yield Api(TestClient(create_app(service), headers=headers), service)
        for backlog in (service.backlog, service.key_uses):
            backlog.flush().wait()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'mailtailor.db'}"
    else:
        with request.getfixturevalue("postgres").borrowed_database() as url:
            yield url


@pytest.fixture
def make_api(database_url, tmp_path):
    """`running_api` on each kind of database."""
    with ExitStack() as stack:

        def make(**settings):
            given = {"database_url": database_url} | settings
            return stack.enter_context(running_api(tmp_path, **given))

        yield make


@pytest.fixture
def api(make_api):
    return make_api()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server with the starter corpus. Tests share it, so each names users of its own."""
    with Server(tmp_path_factory.mktemp("server"), "--spamd-port", 0, "--spamd-deliver") as running:
        yield running
