"""How long single messages wait under load, while the server is busy with something else.

Run: python benchmarks/latency.py CORPORA_FOLDER

Messages are due at a steady rate, and each one's time counts from when it was due, so a stall
counts for all that queue behind it. The peer is one bogofilter process for each message.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
from scenarios import mailbox
from server import Deliverer, Server, serving

from mailtailor.mail.containers import write_mbox

CONNECTIONS = 8
STORED = 900

Deliver = Callable[[bytes], object]


def waits(
    connect: Callable[[], Deliver], mail: list[bytes], rate: int, seconds: int
) -> list[float]:
    start = time.perf_counter() + 0.5

    def run(first: int) -> list[float]:
        deliver, taken = connect(), []
        for number in range(first, rate * seconds, CONNECTIONS):
            due = start + number / rate
            time.sleep(max(0, due - time.perf_counter()))
            deliver(mail[number % len(mail)])
            taken.append(time.perf_counter() - due)
        return taken

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return [wait for taken in pool.map(run, range(CONNECTIONS)) for wait in taken]


@contextmanager
def over_and_over(work: Callable[[], object]) -> Iterator[None]:
    enough = Event()

    def repeat() -> None:
        while not enough.is_set():
            work()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat)
        yield
        enough.set()
        running.result()


def upload_slowly(server: Server, mail: list[bytes]) -> None:
    def trickle() -> Iterator[bytes]:
        for message in mail[:50]:
            time.sleep(0.1)
            yield write_mbox([message])

    server.post("/v1/users/bob/mailbox", content=trickle())


def bogofilter(database: str, flags: str, mail: bytes) -> None:
    done = subprocess.run(["bogofilter", "-d", database, flags], input=mail, capture_output=True)
    assert done.returncode in (0, 1, 2), done.stderr  # spam, ham, unsure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("--rate", type=int, default=100, help="messages a second")
    parser.add_argument("--seconds", type=int, default=15, help="for each row")
    arguments = parser.parse_args()
    public = mailbox("spamassassin", arguments.corpora)
    inbox = [message.raw for message in mailbox("driverdev", arguments.corpora)]

    def measure(connect: Callable[[], Deliver]) -> str:
        taken = waits(connect, inbox[STORED:], arguments.rate, arguments.seconds)
        return " | ".join(f"{ms:.1f}" for ms in 1000 * np.percentile(taken, [50, 99]))

    print("| meanwhile | p50, ms | p99, ms |\n|---|---|---|")
    with serving() as server:
        server.send("/v1/users/ada/mailbox", inbox[:STORED])
        server.train()
        bulk = write_mbox(message.raw for message in public)
        for name, work in {
            "nothing": partial(time.sleep, 1),
            "trainings of the same user": server.train,
            "a slow upload": partial(upload_slowly, server, inbox),
            "bulk classifying": partial(
                Deliverer(server, "ada", media_type="application/mbox"), bulk
            ),
        }.items():
            with over_and_over(work):
                print(f"| {name} | {measure(partial(Deliverer, server, 'ada'))} |", flush=True)

    with tempfile.TemporaryDirectory() as database:
        for flags, is_spam in (("-Ms", True), ("-Mn", False)):
            bogofilter(database, flags, write_mbox(m.raw for m in public if m.spam == is_spam))
        print(f"| bogofilter, nothing | {measure(lambda: partial(bogofilter, database, '-TT'))} |")


if __name__ == "__main__":
    main()
