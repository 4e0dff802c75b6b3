"""Senders' display names, and the state of a job whose users have all been deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table in ("messages", "deliveries"):
        op.add_column(
            table, sa.Column("sender_name", sa.String(), nullable=False, server_default="")
        )
    op.add_column("jobs", sa.Column("last_state", sa.String()))
