"""From a model's margins and a user's labels to scores and verdicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from mailtailor.errors import Conflict
from mailtailor.features.document import Message
from mailtailor.mail.label import Label
from mailtailor.mail.label import Verdict as Verdict
from mailtailor.scoring import model_format
from mailtailor.scoring.model import LinearModel, Model
from mailtailor.service import Service
from mailtailor.store import models, spaces
from mailtailor.store.database import Transaction
from mailtailor.store.users import User

ModelKind = Literal["base", "personal"]

# What a label adds to a margin: far more than any model does, and past any threshold.
LABEL_TERMS: dict[Label | None, float] = {"spam": 1000.0, "ham": -1000.0, None: 0.0}
WIDEST_THRESHOLD = 500.0


def score_of(margin: float) -> float:
    """Between 0 and 1. Unlike the logistic function, this keeps large margins apart."""
    return 0.5 + math.atan(margin) / math.pi


@dataclass(frozen=True)
class Scorer:
    """A model with one user's thresholds."""

    model_id: int
    version: int
    model: Model
    ham_below: float
    spam_above: float

    @property
    def kind(self) -> ModelKind:
        return "base" if self.model.is_base else "personal"

    def margins(self, batch: Sequence[Message], overrides: Sequence[Label | None]) -> list[float]:
        plain: list[float] = self.model.margins([message.bag for message in batch]).tolist()
        return [m + LABEL_TERMS[override] for m, override in zip(plain, overrides, strict=True)]

    def verdict(self, margin: float) -> Verdict:
        if margin > self.spam_above:
            return "spam"
        return "ham" if margin < self.ham_below else "unsure"


def tolerance(service: Service, user: User | None) -> float:
    return (user and user.max_ham_lost) or service.settings.max_ham_lost


def scorer_of(model: Model, max_ham_lost: float, model_id: int, version: int) -> Scorer:
    spam_above = min(
        max(model.thresholds.spam_above(max_ham_lost), -WIDEST_THRESHOLD), WIDEST_THRESHOLD
    )
    ham_below = min(max(model.thresholds.ham_below, -WIDEST_THRESHOLD), spam_above)
    return Scorer(model_id, version, model, ham_below, spam_above)


def stored_scorer(service: Service, tx: Transaction, user: User | None, model_id: int) -> Scorer:
    version, model = _stored_model(service, tx, model_id)
    return scorer_of(model, tolerance(service, user), model_id, version)


def _stored_model(service: Service, tx: Transaction, model_id: int) -> tuple[int, Model]:
    def load() -> tuple[int, Model]:
        version, base_id, arrays = models.stored(tx, model_id)
        if base_id is None:
            return version, model_format.base_from_bytes(arrays)

        def base() -> LinearModel:
            return cast(LinearModel, _stored_model(service, tx, base_id)[1])

        return version, model_format.from_bytes(arrays, base)

    return service.models.get(model_id, load)  # a stored model never changes


def live_model_id(tx: Transaction, user: User | None, space: str) -> int | None:
    """The user's own model, else the base model of the space, if there is one yet."""
    return (user and user.model_id) or spaces.base_id(tx, space)


def live_scorer(service: Service, tx: Transaction, user: User | None, space: str) -> Scorer | None:
    model_id = live_model_id(tx, user, space)
    return stored_scorer(service, tx, user, model_id) if model_id else None


def base_scorer(service: Service, tx: Transaction, user: User | None, live: Scorer) -> Scorer:
    """The unadapted model of the corpora that `live` was trained with."""
    base_id = models.get(tx, live.model_id).base_id
    return stored_scorer(service, tx, user, base_id) if base_id else live


def no_model(space: str) -> Conflict:
    return Conflict(
        f"There is no model yet in the space {space!r}. Add a corpus with spam and ham, then train."
    )
