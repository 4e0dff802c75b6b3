"""Fixtures for every room."""

from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from mailtailor.filtering.first_start import prepare
from mailtailor.filtering.service import Service
from mailtailor.server import create_app
from mailtailor.settings import Settings
from tests.support.api import ADMIN_KEY, Api
from tests.support.postgres import Postgres
from tests.support.server import Server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'mailtailor.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def make_api(database_url, tmp_path):
    """The API in this process with the given settings, by default without the starter corpus."""
    with ExitStack() as stack:

        def make(**settings):
            usual = {"database_url": database_url, "api_key": ADMIN_KEY, "starter": False}
            service = Service(Settings(data_dir=tmp_path, **usual | settings))
            stack.callback(service.db.close)
            prepare(service)
            headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
            return Api(TestClient(create_app(service), headers=headers), service)

        yield make


@pytest.fixture
def api(make_api):
    return make_api()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server with the starter corpus. Tests share it, so each names users of its own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
