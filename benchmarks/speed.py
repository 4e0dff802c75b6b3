"""The ratios of docs/performance.md, in about three minutes (Linux, two idle cores).

Run: python benchmarks/speed.py CORPORA_FOLDER [peer latency cache processes]

The two sides of each ratio take turns, so that a machine whose speed varies treats them alike.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
from latency import STORED, over_and_over, waits
from scenarios import mailbox
from server import Deliverer, Server, serving

from mailtailor.features.reading import read_messages
from mailtailor.mail.containers import write_mbox

PIN = ("taskset", "--cpu-list", "0")
ROUNDS = 5
SINGLES = 500
USERS, CACHED_MODELS = 6, 3
KEPT: list[bytes] = []  # in a process of the pool

Turns = Sequence[tuple[float, float]]


class Mail:
    def __init__(self, corpora: Path) -> None:
        public = mailbox("spamassassin", corpora)
        self.count = len(public)
        self.spam = write_mbox(message.raw for message in public if message.spam)
        self.ham = write_mbox(message.raw for message in public if not message.spam)
        self.bulk = self.spam + self.ham
        self.inbox = [message.raw for message in mailbox("driverdev", corpora)]
        self.later = self.inbox[STORED : STORED + SINGLES]


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def report(name: str, turns: Turns, messages: int | None = None) -> None:
    """As milliseconds, or with `messages` as so many a second."""
    if messages:
        turns = [(messages / one, messages / other) for one, other in turns]
    sides = [median(side) for side in zip(*turns, strict=True)]
    cells = [f"{side:,.0f}/s" if messages else f"{1000 * side:.2f} ms" for side in sides]
    print(f"| {name} | {' | '.join(cells)} | {median(a / b for a, b in turns):.2f} |", flush=True)


def bogofilter(database: str, mail: bytes, *flags: str) -> None:
    command = [*PIN, "bogofilter", "-d", database, *flags]
    done = subprocess.run(command, input=mail, capture_output=True)
    assert done.returncode in (0, 1, 2), done.stderr  # spam, ham, unsure


def classify(server: Server, mbox: bytes) -> None:
    Deliverer(server, "user0", media_type="application/mbox")(mbox)


def beside_bogofilter(folder: Path, mail: Mail) -> None:
    """Each is pinned to one core."""
    with serving(folder, prefix=PIN) as server, tempfile.TemporaryDirectory() as scratch:
        turns = []
        for database in (tempfile.mkdtemp(dir=scratch) for _ in range(3)):
            peer, corpus = partial(seconds, bogofilter, database), "/v1/corpora/public"
            ours = seconds(server.post, f"{corpus}/messages?label=spam", content=mail.spam)
            ours += seconds(server.post, f"{corpus}/messages?label=ham", content=mail.ham)
            turns.append((ours, peer(mail.spam, "-M", "-s") + peer(mail.ham, "-M", "-n")))
            server.http.delete(corpus).raise_for_status()
        report("ingest, against bogofilter", turns, mail.count)

        turns = [
            (seconds(classify, server, mail.bulk), peer(mail.bulk, "-M", "-TT"))
            for _ in range(ROUNDS)
        ]
        report("bulk, against bogofilter", turns, mail.count)

        deliver = Deliverer(server, "user0")
        turns = [(seconds(deliver, raw), peer(raw, "-TT")) for raw in mail.later]
        report("single requests, against bogofilter", turns, 1)


def during_bulk_work(folder: Path, mail: Mail) -> None:
    with serving(folder) as server:
        measure = partial(waits, partial(Deliverer, server, "user0"), mail.later, rate=100)
        measure(seconds=1)
        idle, busy = [], []
        for _ in range(ROUNDS):
            idle += measure(seconds=4)
            with over_and_over(partial(classify, server, mail.bulk)):
                busy += measure(seconds=4)
    for percent in (50, 99):
        busy_one, idle_one = (float(np.percentile(side, percent)) for side in (busy, idle))
        report(
            f"p{percent} of single requests during bulk work, against idle", [(busy_one, idle_one)]
        )


def not_in_memory(folder: Path, mail: Mail) -> None:
    """The users come round in a ring that is larger than the cache, each with a message twice."""
    with serving(folder, cached_models=CACHED_MODELS) as server:
        ring, turns = [Deliverer(server, f"user{number}") for number in range(USERS)], []
        for number, raw in enumerate(mail.later):
            deliver = ring[number % USERS]
            turns.append((seconds(deliver, raw), seconds(deliver, raw)))
        report("a user whose model is not in memory, against one whose is", turns[USERS:])


def keep_for_reading(raws: list[bytes]) -> None:
    KEPT.extend(raws)


def read_kept(times: int) -> None:
    for _ in range(times):
        read_messages(KEPT)


def two_processes(folder: Path, mail: Mail) -> None:
    def halves(server: Server) -> None:
        with ThreadPoolExecutor() as threads:
            list(threads.map(partial(classify, server), [mail.bulk] * 2))

    with serving(folder) as one, serving(folder, processes=2) as two:
        for name, clients, work in (
            ("one request", 1, partial(classify, mbox=mail.bulk)),
            ("two requests at once", 2, halves),
        ):
            turns = [(seconds(work, two), seconds(work, one)) for _ in range(1 + ROUNDS)]
            report(f"`--processes 2` against one, {name}", turns[1:], clients * mail.count)

    # Two cores are seldom twice as fast as one, least of all in a virtual machine.
    with ProcessPoolExecutor(2, initializer=keep_for_reading, initargs=[mail.inbox]) as pool:

        def read_in(processes: int) -> None:
            wait([pool.submit(read_kept, 4 // processes) for _ in range(processes)])

        turns = [(seconds(read_in, 2), seconds(read_in, 1)) for _ in range(1 + ROUNDS)]
    report("two processes that only read mail, against one", turns[1:], 4 * len(mail.inbox))


PARTS = {
    "peer": beside_bogofilter,
    "latency": during_bulk_work,
    "cache": not_in_memory,
    "processes": two_processes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
    arguments = parser.parse_args()
    mail, parts = Mail(arguments.corpora), [PARTS[name] for name in arguments.parts or PARTS]

    with tempfile.TemporaryDirectory() as folder:
        with serving(Path(folder)) as server:
            for number in range(USERS if not_in_memory in parts else 1):
                server.send(f"/v1/users/user{number}/mailbox", mail.inbox[number : number + STORED])
            server.train()
            sizes = [user["model"]["bytes"] for user in server.get("/v1/users")["items"]]
        print(f"A stored model has {fmean(sizes) / 1000:.0f} KB.\n")
        print("| what | this | that | ratio |\n|---|---|---|---|")
        for part in parts:
            part(Path(folder), mail)


if __name__ == "__main__":
    main()
