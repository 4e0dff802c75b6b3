"""Mail lost and spam caught as an empty mailbox fills, beside bogofilter.

Run: python benchmarks/replay.py CORPORA_FOLDER [MAILBOX ...] [--first 600] [--plot docs/replay.svg]

Each mailbox arrives in order through `deliveries`, with the archive `recent` mixed in at random.
After every 50 messages its owner corrects half of the mistakes. The model is retrained whenever the
mailbox has grown by a fifth, which is less often than a server would do it.

bogofilter starts from the SpamAssassin corpus, with its default settings. It runs twice: given the
same corrections as mailtailor, and with the same owner correcting half of its own mistakes.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from line_chart import Panel, line_chart
from scenarios import Mail, mailbox
from server import Server, serving

from mailtailor.mail.containers import write_mbox

MAILBOXES = ("enron1", "enron3", "driverdev")
BETWEEN_CORRECTIONS = 50
GROWTH_BETWEEN_TRAININGS = 1.2
WARM_UP = 500  # deliveries that the table leaves out
WINDOW = 500  # deliveries behind each point of the plot


class Arrival(NamedTuple):
    raw: bytes
    spam: bool
    is_checked: bool  # its owner corrects a wrong verdict

    def is_corrected(self, called_spam: bool) -> bool:
        return self.is_checked and called_spam != self.spam


def arrivals(name: str, corpora: Path) -> list[Arrival]:
    chance, mail = random.Random(0), mailbox(name, corpora)
    for message in mailbox("recent", corpora):
        mail.insert(chance.randrange(len(mail) + 1), message)
    return [Arrival(message.raw, message.spam, chance.random() < 0.5) for message in mail]


def batches(mail: Sequence[Arrival]) -> Iterator[Sequence[Arrival]]:
    for start in range(0, len(mail), BETWEEN_CORRECTIONS):
        yield mail[start : start + BETWEEN_CORRECTIONS]


def replay_mailtailor(server: Server, mail: Sequence[Arrival]) -> list[bool]:
    """Whether each message was called spam."""
    user, called, trained_on = "/v1/users/owner", [], 0
    server.http.put(user, json={}).raise_for_status()
    for batch in batches(mail):
        if len(called) > GROWTH_BETWEEN_TRAININGS * trained_on:
            server.train(users=["owner"])
            trained_on = len(called)
        items = server.send(f"{user}/deliveries", (message.raw for message in batch))["items"]
        for message, item in zip(batch, items, strict=True):
            called.append(item.get("verdict") == "spam")
            if "id" in item and message.is_corrected(called[-1]):
                label = {"label": "spam" if message.spam else "ham"}
                route = f"{user}/messages/{item['id']}/label"
                server.http.put(route, json=label).raise_for_status()
    server.http.delete(user).raise_for_status()  # or the next mailbox would find it in the pool
    return called


def replay_bogofilter(
    public: Sequence[Mail], mail: Sequence[Arrival], corrected_by: Sequence[bool] | None = None
) -> list[bool]:
    """It learns the corrections of the verdicts `corrected_by`, or else those of its own."""
    called: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:

        def run(option: str, messages: Sequence[Mail | Arrival]) -> bytes:
            command = ["bogofilter", "-C", "-e", "-M", "-d", folder, option]
            mbox = write_mbox(message.raw for message in messages)
            return subprocess.run(command, input=mbox, stdout=subprocess.PIPE, check=True).stdout

        def learn(messages: Sequence[Mail | Arrival]) -> None:
            for option, is_spam in (("-s", True), ("-n", False)):
                if part := [message for message in messages if message.spam == is_spam]:
                    run(option, part)

        learn(public)
        for batch in batches(mail):
            start = len(called)
            called += [line.startswith(b"S") for line in run("-T", batch).splitlines()]
            judged = zip(batch, (corrected_by or called)[start : len(called)], strict=True)
            learn([message for message, verdict in judged if message.is_corrected(verdict)])
    return called


def share_called(mail: Sequence[Arrival], called: Sequence[bool], part: slice, spam: bool) -> float:
    """Of the spam or of the wanted mail in this part; NaN if there is none."""
    verdicts = [c for m, c in zip(mail[part], called[part], strict=True) if m.spam == spam]
    return fmean(verdicts) if verdicts else float("nan")


def panels(name: str, mail: Sequence[Arrival], results: dict[str, list[bool]]) -> list[Panel]:
    ends = range(2 * BETWEEN_CORRECTIONS, len(mail) + 1, BETWEEN_CORRECTIONS)
    windows = [slice(max(end - WINDOW, 0), end) for end in ends]
    return [
        Panel(
            f"{name}: {title}",
            {
                who: [(window.stop, share_called(mail, called, window, spam)) for window in windows]
                for who, called in results.items()
            },
        )
        for title, spam in (("wanted mail lost", False), ("spam caught", True))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="as in scenarios.py, and with recent.tar.xz")
    parser.add_argument("mailboxes", nargs="*", default=MAILBOXES)
    parser.add_argument("--first", type=int, help="stop after so many deliveries")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    public, rows = mailbox("spamassassin", arguments.corpora), []
    print(f"After the first {WARM_UP} deliveries:\n")
    print("| mailbox | filter | wanted mail lost | spam caught |\n|---|---|---|---|")
    started = time.monotonic()
    with serving(log_level="warning") as server:
        for name in arguments.mailboxes:
            mail = arrivals(name, arguments.corpora)[: arguments.first]
            ours = replay_mailtailor(server, mail)
            results = {
                "mailtailor": ours,
                "bogofilter, same corrections": replay_bogofilter(public, mail, ours),
                "bogofilter, its own corrected": replay_bogofilter(public, mail),
            }
            for who, called in results.items():
                later = slice(WARM_UP, None)
                lost, caught = (share_called(mail, called, later, spam) for spam in (False, True))
                print(f"| {name} | {who} | {lost:.2%} | {caught:.1%} |", flush=True)
            rows.append(panels(name, mail, results))
    if arguments.plot:
        axis = f"messages delivered; each point is over the last {WINDOW}"
        arguments.plot.write_text(line_chart(rows, axis))
    print(f"\nThis took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
