"""A PostgreSQL of the tests' own, which they may stop."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.programs import free_port, listens

ACCOUNT = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
# Making and deleting a database's hundreds of files takes seconds on some disks.
MEMORY = Path("/dev/shm")
ROOMY_MEMORY = MEMORY if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**31 else None


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else name


class Postgres:
    def __init__(self, parent=ROOMY_MEMORY):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-", dir=parent))
        if ACCOUNT:
            shutil.chown(self.folder, ACCOUNT)

    def __enter__(self):
        self.create("--auth=trust", "-U", "postgres")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def create(self, *options):
        self._run("initdb", "--no-sync", "-E", "UTF8", "--locale=C", *options)

    def start(self):
        lazy = "-c fsync=off -c checkpoint_flush_after=0 -c bgwriter_flush_after=0"
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} {lazy}"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def stop(self):
        """As in a crash."""
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)

    def is_running(self):
        return listens(self.port)

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def borrowed_database(self):
        """Dropped at once: deleting files takes far longer after they have reached the disk."""
        url = self.new_database()
        yield url
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, name, *arguments, check=True):
        command = [program(name), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=ACCOUNT, cwd=self.folder, check=check, capture_output=True)
