"""Looking at the processes of a real server."""

import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.api import Api


def pids(server, event):
    """Of those that have logged this event, and still run."""
    lines = [json.loads(line) for line in server.log().splitlines() if f'"{event}"' in line]
    return [line["pid"] for line in lines if is_alive(line["pid"])]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@contextmanager
def one_api_each(server):
    """Clients whose connections are to the first process and to the second."""
    (second,) = pids(server, "process.started")
    options = {"base_url": server.url, "headers": server.api.http.headers, "trust_env": False}
    options |= {"timeout": 60, "limits": httpx.Limits(keepalive_expiry=None)}
    with httpx.Client(**options) as to_first, httpx.Client(**options) as to_second:
        for client, other in ((to_first, second), (to_second, server.process.pid)):
            with frozen(other):
                client.get("/healthz")
        yield Api(to_first), Api(to_second)
