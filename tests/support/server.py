"""`mailtailor` as real processes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.api import ADMIN_KEY, Api
from tests.support.programs import PATIENCE_SECONDS, eventually, free_port

MAILTAILOR = str(Path(sys.executable).with_name("mailtailor"))


def environment_of(settings):
    return os.environ | {
        f"MAILTAILOR_{name.upper()}": "" if value is None else str(value)
        for name, value in settings.items()
    }


class Program:
    """A command that runs until it is stopped, and logs to a folder of its own."""

    def __init__(self, folder, command, environment):
        self.folder, self.command, self.environment = Path(folder), command, environment
        self.folder.mkdir(parents=True, exist_ok=True)
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.launch()
        self.wait_until_up()

    def launch(self):
        with (self.folder / "log").open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

    def wait_until_up(self):
        def up():
            assert self.is_running(), self.log()
            return self._is_up()

        eventually(up, f"{self.command} to start")

    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def exit_code(self):
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        """With its children."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def log(self):
        return (self.folder / "log").read_text()

    def has_logged(self, text):
        """Since its last start."""
        return text.encode() in (self.folder / "log").read_bytes()[self._log_start :]


class Worker(Program):
    """`mailtailor worker` with these settings."""

    def __init__(self, folder, *arguments, **settings):
        command = [MAILTAILOR, "worker", *map(str, arguments)]
        super().__init__(folder, command, environment_of({"data_dir": folder} | settings))

    def _is_up(self):
        return self.has_logged("worker.ready")


class Server(Program):
    """`mailtailor serve` with these settings. Trainings start only when asked for, by default."""

    def __init__(self, folder, *arguments, **settings):
        self.port, self.key = free_port(), ADMIN_KEY
        self.url = f"http://127.0.0.1:{self.port}"
        command = [MAILTAILOR, "serve", "--port", str(self.port), *map(str, arguments)]
        usual = {"data_dir": folder, "api_key": self.key, "url": self.url, "auto_train": False}
        super().__init__(folder, command, environment_of(usual | settings))
        headers = {"Authorization": f"Bearer {self.key}"}
        self.api = Api(
            httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)
        )

    def __exit__(self, *_):
        self.kill()
        self.api.http.close()

    def cli(self, *arguments, input=b"", expect=0):
        """Run a command against this server. Its output comes as text."""
        command = [MAILTAILOR, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, input=input, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def _is_up(self):
        with suppress(httpx.TransportError):
            return self.api.http.get("/healthz").is_success
