"""A PostgreSQL of the tests' own, which they may stop."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import free_port

ACCOUNT = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else name


class Postgres:
    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        if ACCOUNT:
            shutil.chown(self.folder, ACCOUNT)

    def __enter__(self):
        self._run("initdb", "--no-sync", "--auth=trust", "-U", "postgres", "-E", "UTF8")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def stop(self):
        """As in a crash."""
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, name, *arguments, check=True):
        command = [program(name), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=ACCOUNT, cwd=self.folder, check=check, capture_output=True)
