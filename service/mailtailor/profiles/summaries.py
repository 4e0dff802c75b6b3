"""A user at a glance: mailbox, options, live model and thresholds."""

from dataclasses import dataclass
from datetime import datetime

from mailtailor import paging
from mailtailor.accounts.users import current_user
from mailtailor.paging import Page
from mailtailor.scoring import scorers
from mailtailor.service import Service
from mailtailor.store import models, users
from mailtailor.store.database import Transaction
from mailtailor.store.users import User
from mailtailor.training import versions


@dataclass(frozen=True)
class Thresholds:
    """Scores below `ham_below` are ham, those above `spam_above` spam, the rest unsure."""

    ham_below: float
    spam_above: float
    max_ham_lost: float


@dataclass(frozen=True)
class Summary:
    """`model` is null while the base model serves; an option, while the setting applies."""

    key: str
    name: str
    aliases: list[str]
    space: str
    messages: int
    labels: int
    feature_bytes: int
    in_pool: bool
    max_ham_lost: float | None
    watch_only: bool | None
    model: versions.Model | None
    created_at: datetime


@dataclass(frozen=True)
class Profile(Summary):
    thresholds: Thresholds | None


def read_profile(service: Service, user: User) -> Profile:
    with service.db.reading() as tx:
        user = current_user(tx, user)
        scorer = scorers.live_scorer(service, tx, user, user.space)
        summary = _summary(tx, user)
    if scorer is None:
        return Profile(**vars(summary), thresholds=None)
    bounds = scorers.score_of(scorer.ham_below), scorers.score_of(scorer.spam_above)
    return Profile(
        **vars(summary), thresholds=Thresholds(*bounds, scorers.tolerance(service, user))
    )


def list_users(
    service: Service, limit: int, cursor: str | None = None, search: str = ""
) -> Page[Summary]:
    with service.db.reading() as tx:
        found = users.listed(tx, paging.position(cursor, paging.TEXT, ""), limit + 1, search)
        return paging.cut([_summary(tx, user) for user in found], limit, lambda user: user.name)


def _summary(tx: Transaction, user: User) -> Summary:
    return Summary(
        key=user.key,
        name=user.name,
        aliases=users.aliases(tx, user),
        space=user.space,
        messages=user.message_count,
        labels=user.label_count,
        feature_bytes=user.feature_bytes,
        in_pool=user.in_pool,
        max_ham_lost=user.max_ham_lost,
        watch_only=user.watch_only,
        model=versions.describe(models.get(tx, user.model_id), user) if user.model_id else None,
        created_at=user.created_at,
    )
