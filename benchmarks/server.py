"""A new mailtailor server for a benchmark to talk to."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import httpx

from mailtailor.mail.containers import write_mbox

MAILTAILOR = str(Path(sys.executable).with_name("mailtailor"))


@dataclass(frozen=True)
class Server:
    pid: int
    folder: Path
    environment: dict[str, str]  # with which commands find it
    http: httpx.Client

    def get(self, route: str, **params: Any) -> Any:
        return self.http.get(route, params=params).raise_for_status().json()

    def post(self, route: str, **request: Any) -> Any:
        return self.http.post(route, **request).raise_for_status().json()

    def send(self, route: str, mail: Iterable[bytes]) -> Any:
        return self.post(route, content=write_mbox(mail))

    def train(self, **request: Any) -> None:
        job = self.post("/v1/trainings", json=request)
        while job["state"] in ("queued", "running"):
            time.sleep(0.2)
            job = self.get(f"/v1/jobs/{job['id']}")
        if job["state"] != "succeeded":
            raise SystemExit(f"The training did not succeed: {job}")


class Deliverer:
    """Classifies one message after another, on a client that adds little time of its own."""

    def __init__(
        self, server: Server, user: str, route: str = "classify", media_type: str = "message/rfc822"
    ) -> None:
        self._connection = HTTPConnection(server.http.base_url.netloc.decode())
        self._route = f"/v1/users/{user}/{route}"
        self._headers = {
            "Authorization": server.http.headers["Authorization"],
            "Content-Type": media_type,
        }

    def __call__(self, message: bytes) -> None:
        self._connection.request("POST", self._route, message, self._headers)
        answer = self._connection.getresponse().read()
        assert b'"verdict"' in answer, answer


@contextmanager
def serving(
    folder: Path | None = None, prefix: Sequence[str] = (), **settings: Any
) -> Iterator[Server]:
    """By default in a new data folder, and with no automatic training. `prefix` is a command."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, key = f"http://127.0.0.1:{port}", secrets.token_urlsafe()
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        folder = folder or Path(scratch)
        settings = {"data_dir": folder, "api_key": key, "url": url, "auto_train": False} | settings
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MAILTAILOR_")}
        environment |= {f"MAILTAILOR_{k.upper()}": str(v) for k, v in settings.items()}
        command = [*prefix, MAILTAILOR, "serve", "--port", str(port)]
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            transport=httpx.HTTPTransport(retries=8),  # until it listens
            timeout=None,
        )
        try:
            with closing(http):
                http.get("/healthz").raise_for_status()
                yield Server(process.pid, folder, environment, http)
        finally:
            process.terminate()
            process.wait()
