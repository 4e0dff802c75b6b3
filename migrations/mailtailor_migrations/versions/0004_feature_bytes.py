"""The size of each user's features, for their quota."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column(
        "users", sa.Column("feature_bytes", sa.BigInteger(), nullable=False, server_default="0")
    )
    op.execute(
        "UPDATE users SET feature_bytes ="
        " (SELECT coalesce(sum(length(words)), 0) FROM messages WHERE user_id = users.id)"
    )
