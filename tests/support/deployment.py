"""The whole service as real processes, in its two shapes. Tests share them, and may break them."""

from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from mailtailor.store.database import Database, now
from mailtailor.store.tables import tasks
from tests.support.gates import Gates
from tests.support.made_up import about
from tests.support.postgres import Postgres
from tests.support.programs import eventually
from tests.support.redis import Redis
from tests.support.server import Server, Worker

MAIL = about("garden", "meeting", count=30) + about("offer", "casino", count=20)
# So long that a slow machine trips neither. Tests age a lease when they want it to lapse.
PATIENT = {"starter": False, "lease_seconds": 3000, "drain_seconds": 300}


class Deployment:
    """Two workers in either shape, and the corpus `public`."""

    def __init__(self, db, gates, servers, workers=(), postgres=None, redis=None):
        self.db, self.gates, self.postgres, self.redis = db, gates, postgres, redis
        self.servers, self.workers = servers, workers
        self.server, self.api = servers[0], servers[0].api

    def reset(self):
        """Whatever the last test did, all is running and there is one user, Alice, untrained."""
        self.gates.open()
        if self.postgres and not self.postgres.is_running():
            self.postgres.start()
        programs = filter(None, [self.redis, *self.servers, *self.workers])
        stopped = [program for program in programs if not program.is_running()]
        for program in stopped:
            program.kill()
            program.launch()
        for program in stopped:
            program.wait_until_up()
        if not self.api.ok("GET", "/v1/corpora")["items"]:
            self.api.add_public_mail()
            self.api.train()
        for user in self.api.ok("GET", "/v1/users")["items"]:
            self.api.ok("DELETE", f"/v1/users/{user['name']}")
        self.api.upload("alice", MAIL)
        return self

    def ask(self, *users, method="nbm"):
        request = {"users": users or None, "method": method}
        return self.api.ok("POST", "/v1/trainings", json=request)

    def state(self, job):
        return self.api.ok("GET", f"/v1/jobs/{job['id']}")["state"]

    def attempts(self, job):
        with self.db.reading() as tx:
            return tx.scalars(select(tasks.c.attempt).where(tasks.c.job_id == job["id"])).all()

    def let_leases_lapse(self):
        with self.db.writing() as tx:
            running = update(tasks).where(tasks.c.state == "running")
            tx.execute(running.values(seen_at=now() - timedelta(days=1)))

    def wait_for_event(self, name, job=None):
        text = f'"{name}", "job": "{job["id"]}"' if job else f'"{name}"'
        programs = [*self.servers, *self.workers]
        eventually(lambda: any(program.has_logged(text) for program in programs), name)


def live_version(api, user="alice"):
    """The version that scores the user's mail. Stored and fresh scores must agree on it."""
    fresh = {m["id"]: (m["model_version"], m["margin"]) for m in api.classify(user, MAIL)}
    stored = {m["id"]: (m["model_version"], m["margin"]) for m in api.scores(user)}
    assert fresh.items() <= stored.items()
    (version,) = {version for version, _ in stored.values()}
    return version


def versions(api, user="alice"):
    return [model["version"] for model in api.ok("GET", f"/v1/users/{user}/models")["items"]]


@contextmanager
def _deployed(folder, url, servers, workers=(), **more):
    with ExitStack() as stack:
        gates = Gates(folder)
        for program in (*servers, *workers):
            stack.push(gates.fit(program))
        yield Deployment(
            stack.enter_context(closing(Database(url))), gates, servers, workers, **more
        )


@pytest.fixture(scope="session")
def _standalone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standalone")
    server = Server(folder / "server", workers=2, **PATIENT)
    with _deployed(folder, f"sqlite:///{server.folder / 'mailtailor.db'}", [server]) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def _cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with Postgres() as postgres, Redis(folder / "redis") as redis:
        url = postgres.new_database()
        settings = PATIENT | {"database_url": url, "broker_url": redis.url}
        servers = [Server(folder / f"server{n}", **settings) for n in range(2)]
        workers = [Worker(folder / f"worker{n}", **settings) for n in range(2)]
        with _deployed(folder, url, servers, workers, postgres=postgres, redis=redis) as deployment:
            yield deployment


@pytest.fixture
def standalone(_standalone):
    """One server on SQLite, whose workers are its children."""
    return _standalone.reset()


@pytest.fixture
def cluster(_cluster):
    """Two servers and two Celery workers, with a PostgreSQL and a Redis of their own."""
    return _cluster.reset()


@pytest.fixture(params=["standalone", pytest.param("cluster", marks=pytest.mark.servers)])
def deployment(request):
    return request.getfixturevalue(request.param)
