"""The services of docker-compose.yml as local processes, since there may be no Docker engine.

Commands, environments and order come from that file and the Dockerfile. Only the path of the
secrets and the addresses are replaced, and `_postgres` stands in for that image's entry point.
"""

import json
import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import psycopg
import yaml

from tests.support.postgres import Postgres, program
from tests.support.programs import eventually, free_port
from tests.support.redis import Redis
from tests.support.server import Program

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")


def instruction(name):
    return json.loads(re.search(rf"^{name} .*?(\[.*\])$", DOCKERFILE, re.MULTILINE)[1])


class Compose:
    """`folder` must be open to other accounts, as a volume is."""

    def __init__(self, folder, stack):
        self.folder, self.secrets, self._stack = folder, folder / "secrets", stack
        self.secrets.mkdir(mode=0o755)
        self.port, self.postgres = free_port(), Postgres()
        self.redis = Redis(folder / "redis")
        self._local = {
            "$$": "$",
            "/secrets": str(self.secrets),
            "postgres:5432": f"127.0.0.1:{self.postgres.port}",
            "5432": str(self.postgres.port),
            "redis:6379": f"127.0.0.1:{self.redis.port}",
            "0.0.0.0": "127.0.0.1",
            "8725": str(self.port),
        }

    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in SERVICES.items()}
        for name in TopologicalSorter(needs).static_order():
            if name == "postgres":
                self._postgres()
            elif name == "redis":
                self.redis.command[:3] = self._here(SERVICES[name]["command"])
                self._stack.enter_context(self.redis)
            elif "restart" in SERVICES[name]:
                lasting = Program(self.folder / name, self._command(name), self._environment(name))
                self._stack.push(lasting).launch()
            else:
                self.run(name, self._command(name))
        eventually(self.api_is_healthy, "the image's health check to pass")

    def run(self, name, command=None):
        """As `docker compose exec`; without a command, as `docker compose run`."""
        command = command or self._command(name)
        done = subprocess.run(command, env=self._environment(name), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def api_is_healthy(self):
        return self._passes("api", instruction("HEALTHCHECK"))

    def _postgres(self):
        service, given = SERVICES["postgres"], self._environment("postgres")
        user, password_file = given["POSTGRES_USER"], Path(given["POSTGRES_PASSWORD_FILE"])
        self._stack.push(self.postgres)
        self.postgres.create("--auth=scram-sha-256", "-U", user, "--pwfile", password_file)
        self.postgres.start()
        login = {"user": user, "password": password_file.read_text().strip()}
        with psycopg.connect(self.postgres.url(), autocommit=True, **login) as connection:
            connection.execute(f"CREATE DATABASE {given['POSTGRES_DB']}")
        _, check, *arguments = service["healthcheck"]["test"]
        eventually(lambda: self._passes("postgres", [program(check), *arguments]))

    def _passes(self, name, check):
        environment = self._environment(name)
        return not subprocess.run(
            self._here(check), env=environment, capture_output=True
        ).returncode

    def _command(self, name):
        entrypoint = SERVICES[name].get("entrypoint", instruction("ENTRYPOINT"))
        return self._here(entrypoint + SERVICES[name].get("command", instruction("CMD")))

    def _environment(self, name):
        given = SERVICES[name].get("environment", {})
        (self.folder / name).mkdir(exist_ok=True)
        of_image = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "MAILTAILOR_DATA_DIR": str(self.folder / name),
        }
        return of_image | dict(zip(given, self._here(given.values()), strict=True))

    def _here(self, words):
        pattern = "|".join(map(re.escape, self._local))
        return [re.sub(pattern, lambda found: self._local[found[0]], word) for word in words]
