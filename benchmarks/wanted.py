"""How much of today's wanted mail the service calls spam, as it is installed.

Run: python benchmarks/wanted.py CORPORA_FOLDER [SITUATION ...]

The folder also holds recent.tar.xz, with a folder for each kind of mail. docs/quality.md explains
the situations and the columns.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from scenarios import Mail, files, mailbox
from server import serving

Kinds = dict[str, list[Mail]]
Shares = dict[str, float]  # of each kind, with the verdict spam
OWNERS = ("enron1", "enron3", "driverdev")
SITUATIONS = (
    *("new-user", "small", "first-contact", "household", "household-junk"),
    *("large", "large-junk"),
)
OWN_HAM, OWN_SPAM, NEW_SPAM = "own-ham", "own-spam", "new-spam"


@dataclass(frozen=True)
class Person:
    later: Kinds
    stored: list[Mail] = field(default_factory=list)
    junk: list[Mail] = field(default_factory=list)  # labelled spam


def kinds_in(archive: Path) -> Kinds:
    kinds: Kinds = {}
    for path, raw in files(archive).items():
        kinds.setdefault(path.split("/")[0], []).append(Mail(raw, path.endswith(".spam.eml")))
    return kinds


def person(situation: str, own: list[Mail], stranger: list[Mail], kinds: Kinds) -> Person:
    """A household's mailbox holds the first half of each kind, and the rest arrives later."""
    past, future, household = own[:-500], own[-500:], situation.startswith("household")
    later = {kind: mail[len(mail) // 2 :] if household else mail for kind, mail in kinds.items()}
    later["strangers"] = [m for m in stranger if not m.spam][:150]
    later[OWN_HAM] = [m for m in future if not m.spam]
    later[OWN_SPAM] = [m for m in future if m.spam]
    if situation == "new-user":
        return Person(later)
    if household:
        stored = past[-700:] + [m for mail in kinds.values() for m in mail[: len(mail) // 2][:200]]
        random.Random(0).shuffle(stored)
    else:
        stored = past[{"small": -40, "first-contact": -1000}.get(situation, 0) :]
    junk = [m for m in stored if m.spam][::3] if situation.endswith("junk") else []
    return Person(later, [m for m in stored if m not in junk], junk)


def on_a_new_server(who: Person) -> Shares:
    with serving() as server:
        if who.stored:
            server.send("/v1/users/u/mailbox", (m.raw for m in who.stored))
            if who.junk:
                server.send("/v1/users/u/mailbox?label=spam", (m.raw for m in who.junk))
            server.train()
        answers = {
            kind: server.send("/v1/users/u/classify", (m.raw for m in mail))["items"]
            for kind, mail in who.later.items()
        }
    return {k: fmean(i.get("verdict") == "spam" for i in items) for k, items in answers.items()}


def measure(situation: str, corpora: Path, judge: Callable[[Person], Shares]) -> Shares:
    """Each owner is alone on their server. Their strangers are the next owner's ham."""
    kinds, owners = kinds_in(corpora / "recent.tar.xz"), [mailbox(n, corpora) for n in OWNERS]
    pairs = zip(owners, owners[1:] + owners[:1], strict=True)
    rows = [judge(person(situation, own, other, kinds)) for own, other in pairs]
    lost = [share for row in rows for kind, share in row.items() if not kind.endswith("spam")]
    return {
        "lost": fmean(lost),
        "worst_lost": max(lost),
        "own_caught": fmean(row[OWN_SPAM] for row in rows),
        "new_caught": fmean(row[NEW_SPAM] for row in rows),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("situations", nargs="*", default=SITUATIONS)
    arguments = parser.parse_args()
    if unknown := set(arguments.situations) - set(SITUATIONS):
        parser.error(f"no situation {min(unknown)}: choose from {', '.join(SITUATIONS)}")
    for situation in arguments.situations:
        figures = measure(situation, arguments.corpora, on_a_new_server)
        print(f"{situation:16}", *(f"{k} {v:.4f}" for k, v in figures.items()), flush=True)


if __name__ == "__main__":
    main()
