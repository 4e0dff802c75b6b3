"""The situations that a filter is measured in: `SCENARIOS[name](corpora)`.

`corpora` is a folder with spamassassin, enron1, enron2, enron3, driverdev and ecml2006-task-b, each
as NAME.tar.xz. An archive of mail holds NNNNN.spam.eml and NNNNN.ham.eml, in order of arrival.
Some benchmarks also need `recent`, which has such files in a folder for each kind of mail.
"""

from __future__ import annotations

import random
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Mail:
    raw: bytes  # an RFC 5322 message, or one svmlight row without its label
    spam: bool


@dataclass(frozen=True)
class User:
    stored: list[Mail]  # uploaded with no labels
    later: list[Mail] = field(default_factory=list)  # arrives after training
    labelled: list[Mail] = field(default_factory=list)  # labelled by the user; never measured


@dataclass(frozen=True)
class Scenario:
    public: list[Mail]
    users: dict[str, User]
    format: str = "mbox"


@cache
def files(archive: Path) -> dict[str, bytes]:
    with tarfile.open(archive) as tar:
        return dict(sorted((m.name, file.read()) for m in tar if (file := tar.extractfile(m))))


def mailbox(name: str, corpora: Path) -> list[Mail]:
    """One archive's messages, in order of arrival."""
    archive = files(corpora / f"{name}.tar.xz")
    return [Mail(raw, path.endswith(".spam.eml")) for path, raw in archive.items()]


def rows(text: bytes) -> list[Mail]:
    pairs = (line.partition(b" ") for line in text.splitlines())
    return [Mail(words, int(label) > 0) for label, _, words in pairs]


def with_share(mail: list[Mail], size: int, share: float) -> list[Mail]:
    """The earliest `size` messages that hold the given share of spam, shuffled."""
    spam = round(size * share)
    chosen = [m for m in mail if m.spam][:spam] + [m for m in mail if not m.spam][: size - spam]
    assert len(chosen) == size
    random.Random(0).shuffle(chosen)
    return chosen


def user(mail: list[Mail], size: int, share: float | None = None, later: int = 1000) -> User:
    past, future = mail[:-later], mail[-later:]
    return User(past[-size:] if share is None else with_share(past[::-1], size, share), future)


def corrected(base: User) -> User:
    """The user has labelled ten spam and ten ham."""
    labelled = with_share(base.stored, 20, 0.5)
    return User([m for m in base.stored if m not in labelled], base.later, labelled)


def junked(base: User) -> User:
    """A third of the user's spam lies in Junk; no ham is labelled."""
    labelled = [m for m in base.stored if m.spam][::3]
    return User([m for m in base.stored if m not in labelled], base.later, labelled)


def of_mail(corpora: Path, **users: User) -> Scenario:
    return Scenario(mailbox("spamassassin", corpora), users)


def office(
    corpora: Path, size: int, share: float | None = None, then: Callable[[User], User] = lambda u: u
) -> Scenario:
    names = ("enron1", "enron2", "enron3")
    return of_mail(
        corpora, **{name: then(user(mailbox(name, corpora), size, share)) for name in names}
    )


def mixed(corpora: Path) -> Scenario:
    return of_mail(
        corpora,
        enron1=user(mailbox("enron1", corpora), 1000, 0.05),
        enron2=user(mailbox("enron2", corpora), 1000, 0.0),
        enron3=user(mailbox("enron3", corpora), 800, 0.9),
        list=user(mailbox("driverdev", corpora), 900, later=550),
    )


def tastes(corpora: Path) -> Scenario:
    """Two users get the same mailing list. One wants it, one doesn't; each has labelled ten."""
    posts = [m.raw for m in mailbox("driverdev", corpora) if not m.spam]
    random.Random(0).shuffle(posts)

    def reader(name: str, unwanted: bool) -> User:
        base, extra = user(mailbox(name, corpora), 1000), [Mail(raw, unwanted) for raw in posts]
        return User(base.stored + extra[10:210], base.later + extra[210:410], extra[:10])

    return of_mail(corpora, enron1=reader("enron1", True), enron3=reader("enron3", False))


def ecml(corpora: Path, public: str, inboxes: str) -> Scenario:
    task = files(corpora / "ecml2006-task-b.tar.xz")
    users = {name[7:10]: User(rows(text)) for name, text in task.items() if name[10:] == inboxes}
    return Scenario(rows(task[public]), users, "svmlight")


SCENARIOS: dict[str, Callable[[Path], Scenario]] = {
    "ecml-b": lambda corpora: ecml(corpora, "task_b_labeled_train.tf", "_eval_lab.tf"),
    "ecml-b-tune": lambda corpora: ecml(corpora, "task_b_labeled_tune.tf", "_tune.tf"),
    "office": lambda corpora: office(corpora, 2000),
    "office-5": lambda corpora: office(corpora, 1000, 0.05),
    "office-90": lambda corpora: office(corpora, 800, 0.9),
    "all-ham": lambda corpora: office(corpora, 1000, 0.0),
    "solo": lambda corpora: of_mail(corpora, enron1=user(mailbox("enron1", corpora), 300)),
    "modern": lambda corpora: of_mail(
        corpora, list=user(mailbox("driverdev", corpora), 900, later=550)
    ),
    "mixed": mixed,
    "corrections": lambda corpora: office(corpora, 2000, then=corrected),
    "tastes": tastes,
    "junk-folder": lambda corpora: office(corpora, 2000, then=junked),
}
