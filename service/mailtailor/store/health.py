"""Questions about all users at once. Each is one query, and its answer is by user name."""

from sqlalchemy import exists, func, select

from mailtailor.store.database import Transaction
from mailtailor.store.tables import models, tasks, users

u = users.c


def own_limits(tx: Transaction) -> dict[str, float]:
    return dict(tx.execute(select(u.name, u.max_ham_lost).where(u.max_ham_lost.is_not(None))).all())


def model_warnings(tx: Transaction) -> dict[str, str]:
    """Of live models."""
    warning = models.c.report["warning"].as_string()
    query = select(u.name, warning).join(models, models.c.id == u.model_id)
    return dict(tx.execute(query.where(warning.is_not(None)).order_by(u.name)).all())


def training_errors(tx: Transaction) -> dict[str, str]:
    """The last failure of each user who has had no training succeed since."""
    t, later = tasks.c, tasks.alias().c
    mended = exists().where(later.user_id == t.user_id, later.id > t.id, later.state == "succeeded")
    query = select(u.name, t.error).join(tasks).where(t.state == "failed", ~mended)
    return dict(tx.execute(query.order_by(t.id)).all())


def count_by_watch_only(tx: Transaction) -> dict[bool | None, int]:
    return dict(tx.execute(select(u.watch_only, func.count()).group_by(u.watch_only)).all())
