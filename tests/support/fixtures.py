"""Fixtures for every folder."""

import signal
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from anyio.from_thread import start_blocking_portal
from fastapi.testclient import TestClient

from mailtailor.features.embeddings import Embeddings
from mailtailor.server import create_app
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.startup import prepare
from mailtailor.store.database import Database
from tests.support.api import ADMIN_KEY, Api
from tests.support.commands import Commands
from tests.support.postgres import Postgres
from tests.support.server import Server

# Routes hold no state, and FastAPI takes longer to prepare them than most tests take to run.
_ROUTES = []


@contextmanager
def running_api(folder, database_url=None, **settings):
    """The API in this process with the given settings, by default without the starter corpus."""
    usual = {"database_url": database_url, "api_key": ADMIN_KEY, "starter": False}
    service = Service(Settings(data_dir=folder, **usual | settings))
    with closing(service.db), start_blocking_portal() as portal:
        if service.db.is_local:
            file = Path(service.settings.database.removeprefix("sqlite:///"))
            if not file.exists():
                file.write_bytes(_migrated_sqlite())
        prepare(service)
        app = create_app(service)
        _ROUTES[:] = app.router.routes = _ROUTES[:] or app.router.routes
        client = TestClient(app, headers={"Authorization": f"Bearer {ADMIN_KEY}"})
        client.portal = portal  # or each request would start an event loop and threads of its own
        yield Api(client, service)
        for backlog in (service.backlog, service.key_uses):
            backlog.flush().wait()


@cache
def _migrated_sqlite():
    with TemporaryDirectory() as folder:
        file = Path(folder, "empty.db")
        with closing(Database(f"sqlite:///{file}")) as db:
            db.migrate()
        return file.read_bytes()


@pytest.fixture(scope="session", autouse=True)
def _embeddings_unpacked_once():
    """A server lets go of their memory after a base model. The tests train hundreds of those."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Embeddings, "shipped", cache(Embeddings.shipped))
        yield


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


@pytest.fixture
def commands(server, monkeypatch, capsys, tmp_path_factory):
    handler = signal.getsignal(signal.SIGTERM)
    yield Commands(server, monkeypatch, capsys, tmp_path_factory.mktemp("client"))
    signal.signal(signal.SIGTERM, handler)  # `watch` sets its own
