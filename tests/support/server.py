"""`mailtailor` as real processes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.api import ADMIN_KEY, Api
from tests.support.programs import eventually, free_port

MAILTAILOR = str(Path(sys.executable).with_name("mailtailor"))


class Server:
    """`mailtailor serve` with these settings. Trainings start only when asked for, by default."""

    def __init__(self, folder, *arguments, **settings):
        self.folder, self.port, self.key = Path(folder), free_port(), ADMIN_KEY
        self.folder.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [MAILTAILOR, "serve", "--port", str(self.port), *map(str, arguments)]
        usual = {"data_dir": folder, "api_key": self.key, "url": self.url, "auto_train": False}
        self.environment = os.environ | {
            f"MAILTAILOR_{name.upper()}": "" if value is None else str(value)
            for name, value in (usual | settings).items()
        }
        headers = {"Authorization": f"Bearer {self.key}"}
        self.api = Api(
            httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.api.http.close()

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        eventually(self._is_up, "the server to start")

    def kill(self):
        """With its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def log(self):
        return (self.folder / "log").read_text()

    def cli(self, *arguments, input=b"", expect=0):
        """Run a command against this server. Its output comes as text."""
        command = [MAILTAILOR, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, input=input, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def _is_up(self):
        assert self.process.poll() is None, self.log()
        with suppress(httpx.TransportError):
            return self.api.http.get("/healthz").is_success
