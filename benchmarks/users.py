"""What a user costs as their number grows: training time and stored bytes.

Run: python benchmarks/users.py CORPORA_FOLDER [--users 100 1000]

Each user has 500 messages, drawn from one of four real mailboxes, and is trained with the default
method on the starter corpus. The smallest number is also trained by two workers, and with `svm`,
which shows what a training costs apart from the learning.
"""

import argparse
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import fmean

from scenarios import mailbox
from server import Deliverer, Server, serving

SOURCES = ("enron1", "enron2", "enron3", "driverdev")
MESSAGES = 500


def database_bytes(server: Server) -> int:
    with closing(sqlite3.connect(server.folder / "mailtailor.db")) as database:
        used = "page_count - freelist_count"
        tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        size: int = database.execute(f"SELECT ({used}) * page_size FROM {tables}").fetchone()[0]
    return size


def add_users(server: Server, sources: list[list[bytes]], numbers: range) -> None:
    before, added = database_bytes(server), 0
    for number in numbers:
        mail = random.Random(number).sample(sources[number % len(sources)], MESSAGES)
        added += server.send(f"/v1/users/user{number}/mailbox", mail)["added"]
    print(f"{added:,} messages added: {(database_bytes(server) - before) / added:,.0f} bytes each")


def train_all(server: Server, workers: int, method: str) -> None:
    start = time.monotonic()
    server.train(method=method)
    seconds = time.monotonic() - start
    sizes, page = [], {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = server.get("/v1/users", limit=1000, cursor=page["next_cursor"])
        sizes += [user["model"]["bytes"] / 1000 for user in page["items"]]
    print(
        f"{len(sizes):,} users, {method}, {workers} worker(s): "
        f"{seconds / len(sizes):.2f} s a user; "
        f"models of {fmean(sizes):.0f} KB, at most {max(sizes):.0f}",
        flush=True,
    )


def deliver_to_each(server: Server, count: int, mail: list[bytes]) -> None:
    """With many users, the model is seldom in the server's memory."""
    start = time.monotonic()
    for number in range(count):
        Deliverer(server, f"user{number}")(mail[number % len(mail)])
    print(f"A user's first message: {1000 * (time.monotonic() - start) / count:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("--users", type=int, nargs="+", default=[100, 1000])
    arguments = parser.parse_args()
    sources = [[m.raw for m in mailbox(name, arguments.corpora)] for name in SOURCES]

    with tempfile.TemporaryDirectory() as folder:
        present = 0
        for count in sorted(arguments.users):
            with serving(Path(folder)) as server:
                add_users(server, sources, range(present, count))
                train_all(server, 1, "adaptive")
                deliver_to_each(server, count, sources[-1])
            if not present:
                for workers, method in ((2, "adaptive"), (1, "svm")):
                    with serving(Path(folder), workers=workers) as server:
                        train_all(server, workers, method)
            present = count


if __name__ == "__main__":
    main()
