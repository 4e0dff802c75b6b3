"""Stored verdicts that are to be decided again, and how much a mailbox has changed."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "rechecks",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        *(sa.Column(f"band{band}", sa.Integer()) for band in range(4)),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="fk_rechecks_user_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("number", name="pk_rechecks"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rechecks_user_id", "rechecks", ["user_id"])
    op.add_column(
        "users", sa.Column("changed_share", sa.Double(), nullable=False, server_default="0")
    )
    op.execute("UPDATE users SET changed_share = 1 WHERE changed_since IS NOT NULL")
