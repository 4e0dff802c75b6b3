"""Only the broker of our own setting is used, and over TLS only if it proves its name."""

import subprocess
from contextlib import closing

import pytest

from mailtailor.jobs.cluster import QUEUE
from mailtailor.jobs.dispatch import dispatcher_for
from tests.support.fixtures import running_api
from tests.support.programs import free_port
from tests.support.redis import Redis

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def _redis(tmp_path_factory):
    """It also listens for TLS, with a certificate for `localhost` that it has signed itself."""
    folder = tmp_path_factory.mktemp("tls")
    certificate, key, port = folder / "certificate", folder / "key", free_port()
    making = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    naming = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*making.split(), *naming.split(), *files], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key]
    with Redis(folder, ["redis-server", "--save", "", "--tls-auth-clients", "no", *tls]) as redis:
        redis.tls_port, redis.certificate = port, certificate
        yield redis


@pytest.fixture
def redis(_redis):
    _redis.ask("FLUSHALL")
    return _redis


@pytest.fixture
def reaches(redis, tmp_path):
    """Whether a server with this broker gets a message into the first database of our Redis."""

    def dispatch(broker_url):
        with running_api(tmp_path, broker_url=broker_url) as api:
            api.add_public_mail()
            api.ok("POST", "/v1/trainings")
            with closing(dispatcher_for(api.service)) as dispatcher:
                dispatcher.dispatch()
        return redis.ask("LLEN", QUEUE) > 0

    return dispatch


@pytest.mark.parametrize(
    ("host", "trusted_by", "is_reached"),
    [
        ("localhost", None, False),
        ("localhost", "system", True),
        ("localhost", "url", True),
        ("127.0.0.1", "system", False),
        ("127.0.0.1", "url", False),
    ],
)
def test_the_certificate_and_its_name_are_verified(
    redis, reaches, monkeypatch, caplog, host, trusted_by, is_reached
):
    if trusted_by == "system":
        monkeypatch.setenv("SSL_CERT_FILE", str(redis.certificate))
    query = f"?ssl_ca_certs={redis.certificate}" if trusted_by == "url" else ""
    assert reaches(f"rediss://{host}:{redis.tls_port}/0{query}") == is_reached
    causes = [r.facts["detail"] for r in caplog.records if r.message == "broker.unavailable"]
    assert any("certificate verify failed" in cause for cause in causes) != is_reached


def test_verification_can_be_turned_off_in_the_url(redis, reaches):
    assert reaches(f"rediss://127.0.0.1:{redis.tls_port}/0?ssl_cert_reqs=none")


def test_variables_meant_for_another_celery_are_ignored(redis, reaches, monkeypatch):
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        monkeypatch.setenv(f"CELERY_{name}", f"redis://127.0.0.1:{redis.port}/1")
    monkeypatch.setenv("CELERY_CONFIG_MODULE", "of_another_program")
    assert reaches(redis.url)
    assert list(redis.ask("INFO", "keyspace")) == ["db0"]
