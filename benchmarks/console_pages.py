"""How long the console's pages take for a large mailbox, beside a small one.

    python benchmarks/console_pages.py [--messages 50000]

The mail is made up, with 250 words a message, and each message is also delivered. The server runs
in this process, on SQLite unless MAILTAILOR_DATABASE_URL names an empty database. Each figure is
the median of nine requests.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
from fastapi.testclient import TestClient

from mailtailor.jobs.worker import work_once
from mailtailor.mail.containers import write_mbox
from mailtailor.server import create_app
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.startup import prepare

SMALL = 500
REPEATS = 9
WORDS = 250
DELIVERED_AT_ONCE = 5000
COMMON = "free money click offer meeting report thanks project order today please you the".split()  # noqa: SIM905
PAGES = {
    "newest first": "",
    "highest score first": "?sort=-score",
    "unsure only": "?verdict=unsure",
    "search, no match": "?search=nowhere",
    "review queue": "/review",
    "deliveries": "/deliveries",
}


def made_up_mail(count: int) -> Iterator[bytes]:
    random = np.random.default_rng(0)
    for number in range(count):
        words = [f"w{n}" for n in random.integers(20_000, size=WORDS)]
        words += list(random.choice(COMMON, 4))
        date = time.strftime("%d %b %Y %H:%M +0000", time.gmtime(random.integers(1.7e9)))
        heading = f"From: {words[0]}@example.org\nDate: {date}\nSubject: {number} {words[1]}"
        yield f"{heading}\n\n{' '.join(words)}\n".encode()


def send(http: httpx.Client, path: str, mail: list[bytes]) -> None:
    key = {"Authorization": "Bearer benchmark"}
    http.post(path, files={"files": write_mbox(mail)}, headers=key).raise_for_status()


def milliseconds(request: Callable[[], httpx.Response]) -> tuple[float, float]:
    """On the clock, and of this process's CPU."""
    times = []
    for _ in range(REPEATS):
        clock, cpu = time.perf_counter(), time.process_time()
        request().raise_for_status()
        times.append((1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)))
    return statistics.median(t[0] for t in times), statistics.median(t[1] for t in times)


def measure(http: httpx.Client, user: str) -> dict[str, tuple[float, float]]:
    home = f"/users/{user}"
    found = {name: milliseconds(partial(http.get, home + rest)) for name, rest in PAGES.items()}
    found["overview"] = milliseconds(partial(http.get, "/"))
    first = http.get(home).text
    following = unescape(re.findall(r'rel="next" href="([^"]+)"', first)[0])
    found["next page"] = milliseconds(partial(http.get, home + following))
    shown, labels = re.findall(r'data-id="([^"]+)"', first), cycle(["spam", "ham"])
    found["set a label"] = milliseconds(
        lambda: http.post(
            f"{home}/labels", data={"id": shown[0], "shown": shown, "label": next(labels)}
        )
    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--messages", type=int, default=50_000)
    sizes = SMALL, parser.parse_args().messages
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Settings(data_dir=Path(folder), api_key="benchmark"))
        prepare(service)
        http = TestClient(create_app(service), headers={"Sec-Fetch-Site": "same-origin"})
        http.post("/sign-in", data={"key": "benchmark"}).raise_for_status()
        columns = []
        for size in sizes:
            mail = list(made_up_mail(size))
            send(http, f"/v1/users/u{size}/mailbox", mail)
            http.post(f"/users/u{size}/trainings", data={"method": "svm"}).raise_for_status()
            work_once(service)
            for start in range(0, size, DELIVERED_AT_ONCE):
                send(http, f"/v1/users/u{size}/deliveries", mail[start : start + DELIVERED_AT_ONCE])
                service.backlog.flush().wait()
            columns.append(measure(http, f"u{size}"))
    print(f"{'ms (CPU ms)':22}", *(f"{size:>14,}" for size in sizes))
    for name in columns[0]:
        print(f"{name:22}", *("{:8.0f} ({:3.0f})".format(*column[name]) for column in columns))


if __name__ == "__main__":
    main()
