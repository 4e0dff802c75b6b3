"""From a model's margins and a user's labels to scores and verdicts."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from mailtailor.errors import Conflict
from mailtailor.filtering import people
from mailtailor.filtering.learning.model import LinearModel
from mailtailor.filtering.service import Service
from mailtailor.mail.document import Bag, Label
from mailtailor.store import messages, models, spaces, users
from mailtailor.store.database import Transaction
from mailtailor.store.users import User

Verdict = Literal["ham", "unsure", "spam"]
ModelKind = Literal["base", "personal"]

# What a label adds to a margin: far more than any model does, and past any threshold.
LABEL_TERMS: dict[Label | None, float] = {"spam": 1000.0, "ham": -1000.0, None: 0.0}
WIDEST_THRESHOLD = 500.0


class Message(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def bag(self) -> Bag: ...


def score_of(margin: float) -> float:
    """Between 0 and 1. Unlike the logistic function, this keeps large margins apart."""
    return 0.5 + math.atan(margin) / math.pi


@dataclass(frozen=True)
class Scorer:
    """A model with one user's thresholds."""

    model_id: int
    version: int
    model: LinearModel
    ham_below: float
    spam_above: float

    @property
    def kind(self) -> ModelKind:
        return "base" if self.version == models.BASE_VERSION else "personal"

    def margins(self, batch: Sequence[Message], rulings: Sequence[Label | None]) -> list[float]:
        plain: list[float] = self.model.margins([message.bag for message in batch]).tolist()
        return [m + LABEL_TERMS[ruling] for m, ruling in zip(plain, rulings, strict=True)]

    def verdict(self, margin: float) -> Verdict:
        if margin > self.spam_above:
            return "spam"
        return "ham" if margin < self.ham_below else "unsure"


def tolerance(service: Service, user: User | None) -> float:
    return (user and user.max_ham_lost) or service.settings.max_ham_lost


def scorer_of(model: LinearModel, max_ham_lost: float, model_id: int, version: int) -> Scorer:
    spam_above = min(max(model.spam_above(max_ham_lost), -WIDEST_THRESHOLD), WIDEST_THRESHOLD)
    ham_below = min(max(float(model.ham_below), -WIDEST_THRESHOLD), spam_above)
    return Scorer(model_id, version, model, ham_below, spam_above)


def stored_scorer(service: Service, tx: Transaction, user: User | None, model_id: int) -> Scorer:
    version, model = service.models.get(tx, model_id)
    return scorer_of(model, tolerance(service, user), model_id, version)


def live_scorer(service: Service, tx: Transaction, user: User | None, space: str) -> Scorer | None:
    """The user's own model, else the base model of the space, if there is one yet."""
    model_id = (user and user.model_id) or spaces.base_id(tx, space)
    return stored_scorer(service, tx, user, model_id) if model_id else None


def base_scorer(service: Service, tx: Transaction, user: User | None, live: Scorer) -> Scorer:
    """The unadapted model of the corpora that `live` was trained with."""
    base_id = models.get(tx, live.model_id).base_id
    return stored_scorer(service, tx, user, base_id) if base_id else live


def no_model(space: str) -> Conflict:
    return Conflict(
        f"There is no model yet in the space {space!r}. Add a corpus with spam and ham, then train."
    )


def columns(
    scorer: Scorer | None, batch: Sequence[Message], rulings: Sequence[Label | None]
) -> list[dict[str, Label | float | None]]:
    """What is stored of each message's score."""
    margins = scorer.margins(batch, rulings) if scorer else [None] * len(batch)
    return [{"ruling": r, "margin": margin} for r, margin in zip(rulings, margins, strict=True)]


def rescore(tx: Transaction, user: User, scorer: Scorer) -> User:
    """Score all the user's stored mail afresh. The caller holds the user's lock."""
    for batch in messages.in_batches(tx, user.id):
        margins = scorer.margins(batch, [m.ruling for m in batch])
        changes = {m.id: {"margin": margin} for m, margin in zip(batch, margins, strict=True)}
        messages.change(tx, user.id, changes)
    return users.change(tx, user.id, scored_with=scorer.model_id)


@contextmanager
def changing(service: Service, user: User) -> Iterator[tuple[Transaction, User, Scorer | None]]:
    """Lock the user, whose stored scores are then those of the live model."""
    with service.db.writing() as tx:
        user = people.current(tx, user, lock=True)
        scorer = live_scorer(service, tx, user, user.space)
        if scorer and scorer.model_id != user.scored_with:
            user = rescore(tx, user, scorer)
        yield tx, user, scorer


@contextmanager
def viewing(service: Service, user: User) -> Iterator[tuple[Transaction, User, Scorer | None]]:
    """A snapshot in which the user's stored scores are those of the live model.

    A new base model leaves the scores of those it serves behind; they catch up here.
    """
    while True:
        with service.db.reading() as tx:
            user = people.current(tx, user)
            scorer = live_scorer(service, tx, user, user.space)
            if scorer is None or scorer.model_id == user.scored_with:
                yield tx, user, scorer
                return
        with changing(service, user):
            pass
