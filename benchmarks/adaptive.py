"""Experiments on the adaptive method, with the service's own learning code but no server.

Run: python benchmarks/adaptive.py CORPORA_FOLDER {users,ablation,attacks,size}
"""

import argparse
import random
import resource
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import wanted
from numpy.typing import NDArray
from scenarios import SCENARIOS, Mail, Scenario, User, mailbox, of_mail, user
from sklearn.metrics import roc_auc_score
from stages import read

from mailtailor.features.document import Bag
from mailtailor.features.reading import read_messages
from mailtailor.features.starter import CLASSIC, MODERN, read_starter
from mailtailor.scoring import model_format
from mailtailor.scoring.model import Model
from mailtailor.training.methods.base import base_model
from mailtailor.training.methods.inputs import (
    POOL_MESSAGES,
    UNLABELLED,
    Background,
    Mailbox,
    Public,
)
from mailtailor.training.methods.registry import learn
from tpn2.adaptive import Parameters

MAX_HAM_LOST = 0.005
# Changes to the parameters, and whether the modern corpus and the embeddings are used.
ABLATIONS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "the demand for evidence": {"evidence_threshold": -3},
    "the modern corpus": {"corpora": (CLASSIC,)},
    "the cap on lifted spam": {"lifted_spam_cap": 1e9},
    "the embeddings": {"embedding_weight": 0},
    "the correction": {"own_spam_weight": 0, "pool_weight": 0, "correction_noise": 0},
    "the rounds of naive Bayes": {"rounds": 0},
    "smoothing over the graph": {"smoothing": 0},
    "clusters": {"same_cluster": 2},
    "the low weight of others' ham": {"known_ham_weight": 2000},
}


@dataclass(frozen=True)
class Trained:
    name: str
    model: Model
    base: Model
    bags: list[Bag]  # of the mail to measure on
    spam: NDArray[np.bool_]

    def figures(self, model: Model) -> tuple[float, float, float]:
        """AUC, ham lost and spam caught."""
        margins = model.margins(self.bags)
        called = margins > model.thresholds.spam_above(MAX_HAM_LOST)
        auc = roc_auc_score(self.spam, margins)
        return auc, called[~self.spam].mean(), called[self.spam].mean()


def train(scenario: Scenario, only: str | None = None, **changes: Any) -> Iterator[Trained]:
    public, labels = read(scenario.public, scenario)
    mailboxes = {}
    for index, owner in enumerate(scenario.users.values()):
        stored, (labelled, own) = read(owner.stored, scenario)[0], read(owner.labelled, scenario)
        codes = np.array([UNLABELLED] * len(stored) + own, np.int8)
        mailboxes[index] = Mailbox(index, stored + labelled, codes)
    share = POOL_MESSAGES // len(mailboxes)
    pool = {
        index: random.Random(0).sample(box.bags, min(share, len(box.bags)))
        for index, box in mailboxes.items()
    }
    is_mail = scenario.format == "mbox"
    known = Public(public, np.array(labels, np.int8), is_mail, Parameters(**changes))
    background = Background(known, pool)
    for index, (name, owner) in enumerate(scenario.users.items()):
        if only in (None, name):
            model = learn("adaptive", {}, background, mailboxes[index]).model
            bags, spam = read(owner.later or owner.stored, scenario)
            yield Trained(name, model, base_model(known), bags, np.array(spam))


def cell(figures: Any) -> str:
    return "{:.3f} ({:.3f} / {:.2f})".format(*figures)


def users(corpora: Path) -> None:
    """Every user beside the base model."""
    print("| scenario | base model | least gain in a user's AUC | most ham that a user lost |")
    for name, build in SCENARIOS.items():
        everyone = list(train(build(corpora)))
        own = np.array([trained.figures(trained.model) for trained in everyone])
        base = np.array([trained.figures(trained.base) for trained in everyone])
        gain, lost = (own - base)[:, 0].min(), own[:, 1].max()
        print(f"| `{name}` | {cell(base.mean(axis=0))} | {gain:+.3f} | {lost:.3f} |", flush=True)


def ablation(corpora: Path) -> None:
    situations, solo = ("first-contact", "household", "large-junk"), SCENARIOS["solo"](corpora)
    print("| without |", " | ".join(f"`{name}`" for name in (*situations, "solo")), "|")
    for part, changes in ABLATIONS.items():
        changes = dict(changes)
        starter = [
            d for name in changes.pop("corpora", (CLASSIC, MODERN)) for d in read_starter(name)
        ]
        labels = np.array([d.label == "spam" for d in starter], np.int8)
        public = Public([d.bag for d in starter], labels, parameters=Parameters(**changes))
        rows = [wanted.measure(s, corpora, partial(_judge, public)) for s in situations]
        cells = ["{lost:.3f} / {own_caught:.2f} / {new_caught:.2f}".format(**row) for row in rows]
        (trained,) = train(solo, **changes)
        print(f"| {part} |", " | ".join(cells), "|", cell(trained.figures(trained.model)), "|")


def _judge(public: Public, who: wanted.Person) -> wanted.Shares:
    labels = np.array([UNLABELLED] * len(who.stored) + [1] * len(who.junk), np.int8)
    own = Mailbox(0, [_bag(message) for message in who.stored + who.junk], labels)
    model = learn("adaptive", {}, Background(public, {}), own).model
    threshold = model.thresholds.spam_above(MAX_HAM_LOST)
    return {
        kind: np.mean(model.margins([_bag(message) for message in mail]) > threshold)
        for kind, mail in who.later.items()
    }


@cache
def _bag(message: Mail) -> Bag:
    (document,) = read_messages([message.raw])
    return getattr(document, "bag", Bag(np.empty(0, np.int64), np.empty(0, np.uint8)))


def attacks(corpora: Path) -> None:
    _hammy_words(corpora)
    _floods(corpora)


def _hammy_words(corpora: Path) -> None:
    scenario, chance = SCENARIOS["office"](corpora), np.random.default_rng(0)
    public_ham = read([message for message in scenario.public if not message.spam], scenario)[0]
    caught: dict[str, list[float]] = {}
    for trained in train(scenario):
        own_ham = [bag for bag, spam in zip(trained.bags, trained.spam, strict=True) if not spam]
        spam = [bag for bag, spam in zip(trained.bags, trained.spam, strict=True) if spam]
        for source, ham, count in (
            ("nothing", public_ham, 0),
            ("100 words of public ham", public_ham, 100),
            ("100 words of the user's own ham", own_ham, 100),
        ):
            words = np.concatenate([bag.features for bag in ham])
            padded = [np.union1d(bag.features, chance.choice(words, count)) for bag in spam]
            margins = trained.model.margins([Bag(f, np.ones(len(f), np.uint8)) for f in padded])
            called = margins > trained.model.thresholds.spam_above(MAX_HAM_LOST)
            caught.setdefault(source, []).append(called.mean())
    for source, shares in caught.items():
        print(f"spam caught with {source} appended: {np.mean(shares):.2f}")


def _floods(corpora: Path) -> None:
    mail = mailbox("enron1", corpora)
    victim, other = user(mail, 1000), user(mailbox("enron2", corpora), 1000)
    stolen = [message.raw for message in mail[:-2000] if not message.spam]
    spam = [message.raw for message in mailbox("enron3", corpora) if message.spam]
    for name, flood in (
        ("no flood", []),
        ("the victim's kind of ham", stolen),
        ("that ham with spam's text before it", [s + h for s, h in zip(spam, stolen)]),  # noqa: B905
    ):
        # Two accounts, since the pool keeps no word of only one user.
        flooder = User(other.stored, labelled=[Mail(raw, True) for raw in flood])
        scenario = of_mail(corpora, victim=victim, flooder=flooder, accomplice=flooder)
        (trained,) = train(scenario, only="victim")
        print(f"{name}, {len(flood)} labelled spam: {cell(trained.figures(trained.model))}")


def size(corpora: Path) -> None:
    """Mail is short of 50,000 messages, so each is a real one with a random fifth of it cut."""
    scenario, chance = of_mail(corpora), np.random.default_rng(0)
    public, labels = read(scenario.public, scenario)
    real = read([m for n in "123" for m in mailbox(f"enron{n}", corpora)], scenario)[0]
    for count in (5000, 50_000):
        drawn = [real[row] for row in chance.integers(len(real), size=count)]
        kept = [chance.random(len(bag.features)) > 0.2 for bag in drawn]
        bags = [Bag(b.features[k], b.counts[k]) for b, k in zip(drawn, kept, strict=True)]
        background = Background(
            Public(public, np.array(labels, np.int8)), {0: bags[:POOL_MESSAGES]}
        )
        start = time.process_time()
        learned = learn("adaptive", {}, background, Mailbox(0, bags, np.full(count, -1, np.int8)))
        print(
            f"{count:,} messages: {time.process_time() - start:.1f} CPU seconds, "
            f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB, "
            f"model {len(model_format.to_bytes(learned.model)) / 1000:.0f} KB, "
            f"share {learned.spam_share:.2f}"
        )


def main() -> None:
    experiments = {run.__name__: run for run in (users, ablation, attacks, size)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("experiment", choices=experiments)
    arguments = parser.parse_args()
    experiments[arguments.experiment](arguments.corpora)


if __name__ == "__main__":
    main()
