"""Room for the modern starter corpus, and a retraining of the models that lose unfamiliar mail."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

LONG_AGO = datetime(2000, 1, 1)  # noqa: DTZ001 (stored times have no zone)


def upgrade() -> None:
    locks = sa.table("locks", sa.column("name"), sa.column("done", sa.Boolean))
    op.bulk_insert(locks, [{"name": "starter-modern", "done": False}])

    spaces = sa.table("spaces", sa.column("changed_at", sa.DateTime))
    op.execute(spaces.update().where(spaces.c.changed_at.is_(None)).values(changed_at=LONG_AGO))

    times = "changed_since", "changed_at", "trained_at"
    users = sa.table("users", sa.column("model_id"), *(sa.column(t, sa.DateTime) for t in times))
    models = sa.table("models", sa.column("id"), sa.column("recipe", sa.JSON))
    adaptive = sa.select(models.c.id).where(models.c.recipe["method"].as_string() == "adaptive")
    overdue = users.update().where(users.c.model_id.in_(adaptive))
    op.execute(overdue.values(dict.fromkeys(times, LONG_AGO)))
