import json
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg
import pytest
import redis

from tests.support.compose import DOCKERFILE, ROOT, SERVICES, Compose


@pytest.fixture(scope="module")
def compose():
    with tempfile.TemporaryDirectory(prefix="compose-") as folder, ExitStack() as stack:
        Path(folder).chmod(0o1777)
        services = Compose(Path(folder), stack)
        services.up()
        yield services


@pytest.mark.servers
def test_the_main_job_runs_through_the_services(compose):
    def mailtailor(*arguments):
        return json.loads(compose.run("api", ["mailtailor", *arguments, "--json"]))

    user, examples = ("--user", "alice@example.org"), ROOT / "examples"
    added = mailtailor("import", examples / "mailbox.mbox", *user)["added"]
    assert mailtailor("train")["state"] == "succeeded"
    scores = mailtailor("scores", *user, "--limit", "1000")["items"]
    assert [item["model"] for item in scores] == ["personal"] * added
    evaluation = mailtailor("evaluate", *user, "--labels", examples / "labels.csv")
    assert evaluation["mean"]["personal"]["auc"] > 0.9
    assert "model.trained" in (compose.folder / "worker" / "log").read_text()


@pytest.mark.servers
def test_secrets_are_random_needed_never_logged_and_made_once(compose):
    def made():
        names = ("api-key", "postgres-password", "redis-password")
        return {(compose.secrets / name).read_text().strip() for name in names}

    secrets = made()
    assert [len(secret) for secret in secrets] == [64] * 3
    compose.run("secrets")
    assert made() == secrets

    assert (
        httpx.get(f"http://127.0.0.1:{compose.port}/v1/users", trust_env=False).status_code == 401
    )
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(compose.postgres.url("mailtailor"), user="mailtailor")
    with pytest.raises(redis.AuthenticationError):
        compose.redis.ask("PING")
    logs = "".join((compose.folder / name / "log").read_text() for name in ("api", "worker"))
    assert not any(secret in logs for secret in secrets)


@pytest.mark.servers
def test_the_health_check_fails_without_the_database(compose):
    compose.postgres.stop()
    assert not compose.api_is_healthy()
    compose.postgres.start()
    assert compose.api_is_healthy()


def test_only_the_api_is_published_and_only_the_secrets_are_made_as_root():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    assert [name for name, service in SERVICES.items() if "user" in service] == ["secrets"]
    assert int(re.search(r"^USER (\d+)$", DOCKERFILE, re.MULTILINE)[1]) > 0


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_docker_compose_accepts_the_file():
    subprocess.run(["docker-compose", "config", "--quiet"], cwd=ROOT, check=True)
