"""Experiments on the adaptive method, with the service's own learning code but no server.

Run: python benchmarks/adaptive.py CORPORA_FOLDER {users,ablation,attacks,size}
"""

import argparse
import random
import resource
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from scenarios import SCENARIOS, Mail, Scenario, User, mailbox, of_mail, user
from sklearn.metrics import roc_auc_score
from stages import read

from mailtailor.features.document import Bag
from mailtailor.scoring.model import LinearModel
from mailtailor.training.methods.baselines import base_model
from mailtailor.training.methods.inputs import POOL_MESSAGES, UNLABELLED, Background, Mailbox
from mailtailor.training.methods.registry import learn

MAX_HAM_LOST = 0.005
ABLATIONS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "the rounds of naive Bayes": {"_sorting.ROUNDS": 0},
    "smoothing over the graph": {"_graph.SMOOTHING": 0},
    "families": {"_graph.SAME_FAMILY": 2},
    "the share found so far": {"_sorting.PRIOR_PART": 0},
    "doubt of a small corpus": {"_examples.FEW": 1e-9},
    "the stress on rare words": {"_distilling.RARITY_POWER": 1},
    "the low weight of others' ham": {"_distilling.KNOWN_HAM_WEIGHT": 2000},
    "the pool": {"pool.POOL_WEIGHT": 0},
}


@dataclass(frozen=True)
class Trained:
    name: str
    model: LinearModel
    base: LinearModel
    bags: list[Bag]  # of the mail to measure on
    spam: NDArray[np.bool_]

    def figures(self, model: LinearModel) -> tuple[float, float, float]:
        """AUC, ham lost and spam caught."""
        margins = model.margins(self.bags)
        called = margins > model.spam_above(MAX_HAM_LOST)
        auc = roc_auc_score(self.spam, margins)
        return auc, called[~self.spam].mean(), called[self.spam].mean()


def train(scenario: Scenario, only: str | None = None) -> Iterator[Trained]:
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
    background = Background(public, np.array(labels, np.int8), pool)
    for index, (name, owner) in enumerate(scenario.users.items()):
        if only in (None, name):
            model = learn("adaptive", {}, background, mailboxes[index]).model
            bags, spam = read(owner.later or owner.stored, scenario)
            yield Trained(name, model, base_model(background), bags, np.array(spam))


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
    names = ("ecml-b-tune", "office-5", "office-90", "solo")
    build = cache(lambda name: SCENARIOS[name](corpora))
    print("| without |", " | ".join(f"`{name}`" for name in names), "|")
    for part, constants in ABLATIONS.items():
        with ExitStack() as stack:
            for constant, value in constants.items():
                stack.enter_context(patch(f"tpn2.adaptive.{constant}", value))
            rows = [[t.figures(t.model) for t in train(build(name))] for name in names]
        print(f"| {part} |", " | ".join(cell(np.mean(r, axis=0)) for r in rows), "|", flush=True)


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
            called = margins > trained.model.spam_above(MAX_HAM_LOST)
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
        flooder = User(other.stored, labelled=[Mail(raw, True) for raw in flood])
        (trained,) = train(of_mail(corpora, victim=victim, flooder=flooder), only="victim")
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
        background = Background(public, np.array(labels, np.int8), {0: bags[:POOL_MESSAGES]})
        start = time.process_time()
        learned = learn("adaptive", {}, background, Mailbox(0, bags, np.full(count, -1, np.int8)))
        print(
            f"{count:,} messages: {time.process_time() - start:.1f} CPU seconds, "
            f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB, "
            f"model {len(learned.model.to_bytes()) / 1000:.0f} KB, share {learned.spam_share:.2f}"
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
