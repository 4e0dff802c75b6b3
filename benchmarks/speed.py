"""Messages a second, beside bogofilter on the same mail, each pinned to one core (Linux).

Run: python benchmarks/speed.py CORPORA_FOLDER

A ratio above 1 means that mailtailor is the faster one. The two take turns, so that a machine whose
speed varies treats them alike.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from scenarios import mailbox
from server import Deliverer, serving

from mailtailor.mail.containers import write_mbox

PIN = ("taskset", "--cpu-list", "0")
BULK_ROUNDS = 3
STORED, SINGLES = 900, 500


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def bogofilter(database: str, mail: bytes, *flags: str) -> None:
    command = [*PIN, "bogofilter", "-d", database, *flags]
    done = subprocess.run(command, input=mail, capture_output=True)
    assert done.returncode in (0, 1, 2), done.stderr  # spam, ham, unsure


def report(name: str, messages: int, turns: list[tuple[float, float]]) -> None:
    ours, theirs = (messages / median(side) for side in zip(*turns, strict=True))
    print(f"| {name} | {ours:,.0f} | {theirs:,.0f} | {median(b / a for a, b in turns):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    corpora = parser.parse_args().corpora
    public = mailbox("spamassassin", corpora)
    inbox = [message.raw for message in mailbox("driverdev", corpora)]
    spam = write_mbox(message.raw for message in public if message.spam)
    ham = write_mbox(message.raw for message in public if not message.spam)

    print("| messages a second | mailtailor | bogofilter | ratio |\n|---|---|---|---|")
    with serving(prefix=PIN) as server, tempfile.TemporaryDirectory() as database:
        peer = partial(seconds, bogofilter, database)
        post = partial(seconds, server.post)

        route = "/v1/corpora/public/messages?label="
        ours = post(route + "spam", content=spam) + post(route + "ham", content=ham)
        report("ingest", len(public), [(ours, peer(spam, "-M", "-s") + peer(ham, "-M", "-n"))])

        server.send("/v1/users/ada/mailbox", inbox[:STORED])
        server.train(corpora=["public"])
        both = spam + ham
        turns = [
            (post("/v1/users/ada/classify", content=both), peer(both, "-M", "-TT"))
            for _ in range(BULK_ROUNDS)
        ]
        report("bulk", len(public), turns)

        deliver, later = Deliverer(server, "ada"), inbox[STORED : STORED + SINGLES]
        report("single", 1, [(seconds(deliver, raw), peer(raw, "-TT")) for raw in later])


if __name__ == "__main__":
    main()
