"""The quality of a method, measured through the public routes, on a new server for each scenario.

Run: python benchmarks/measure.py CORPORA_FOLDER [SCENARIO ...] [--method tpn2]

docs/adaptive.md explains the columns.
"""

import argparse
import time
from bisect import bisect_left, bisect_right
from pathlib import Path
from statistics import fmean
from typing import Any

from scenarios import SCENARIOS, Mail, Scenario
from server import Server, serving

Result = tuple[float, str]  # score, verdict
COLUMNS = ("auc", "later_auc", "worst_auc", "caught_at_1pct", "ham_lost", "spam_caught")


def send(server: Server, route: str, mail: list[Mail], scenario: Scenario) -> Any:
    if scenario.format == "mbox":
        return server.send(route, (message.raw for message in mail))
    rows = b"".join(b"0 %s\n" % message.raw for message in mail)
    return server.post(route, content=rows, headers={"Content-Type": "text/x-svmlight"})


def send_labelled(server: Server, route: str, mail: list[Mail], scenario: Scenario) -> None:
    for label in ("spam", "ham"):
        if part := [message for message in mail if message.spam == (label == "spam")]:
            send(server, f"{route}?label={label}", part, scenario)


def classify(
    server: Server, user: str, mail: list[Mail], scenario: Scenario
) -> tuple[list[Result], list[Result]]:
    """The results of the spam and of the ham, each sorted by score."""
    items = send(server, f"/v1/users/{user}/classify", mail, scenario)["items"]
    results = [(m.spam, (i["score"], i["verdict"])) for m, i in zip(mail, items, strict=True)]
    return sorted(r for spam, r in results if spam), sorted(r for spam, r in results if not spam)


def auc(spam: list[Result], ham: list[Result]) -> float:
    scores = [score for score, _ in ham]
    ranks = (bisect_left(scores, s) + bisect_right(scores, s) for s, _ in spam)
    return fmean(ranks) / 2 / len(ham)


def measure(server: Server, scenario: Scenario, method: str) -> dict[str, float]:
    """Each column's mean over the users, leaving out those that the scenario cannot show."""
    send_labelled(server, "/v1/corpora/public/messages", scenario.public, scenario)
    for name, user in scenario.users.items():
        send(server, f"/v1/users/{name}/mailbox", user.stored, scenario)
        send_labelled(server, f"/v1/users/{name}/mailbox", user.labelled, scenario)
    server.train(corpora=["public"], method=method)

    values: dict[str, list[float]] = {column: [] for column in COLUMNS}
    for name, user in scenario.users.items():
        spam, ham = classify(server, name, user.stored, scenario)
        if spam and ham:
            values["auc"].append(auc(spam, ham))
        if user.later:
            spam, ham = classify(server, name, user.later, scenario)
            values["later_auc"].append(auc(spam, ham))
        cut = ham[-1 - len(ham) // 100][0]
        values["caught_at_1pct"].append(fmean(score > cut for score, _ in spam))
        values["ham_lost"].append(fmean(verdict == "spam" for _, verdict in ham))
        values["spam_caught"].append(fmean(verdict == "spam" for _, verdict in spam))
    values["worst_auc"] = [min(values["later_auc"] or values["auc"])]
    return {column: fmean(found) for column, found in values.items() if found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--method", default="adaptive")
    arguments = parser.parse_args()
    if unknown := set(arguments.scenarios) - set(SCENARIOS):
        parser.error(f"no scenario {min(unknown)}: choose from {', '.join(SCENARIOS)}")
    print(f"{'scenario':14}", *(f"{column:>15}" for column in COLUMNS), "seconds")
    for name in arguments.scenarios:
        scenario = SCENARIOS[name](arguments.corpora)
        with serving() as server:
            start = time.monotonic()
            row = measure(server, scenario, arguments.method)
            seconds = time.monotonic() - start
        cells = (f"{row[column]:15.4f}" if column in row else f"{'-':>15}" for column in COLUMNS)
        print(f"{name:14}", *cells, f"{seconds:7.1f}", flush=True)


if __name__ == "__main__":
    main()
