"""The site's watch-only switch."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    site = op.create_table(
        "site",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("watch_only", sa.Boolean(), nullable=False),
    )
    op.bulk_insert(site, [{"id": 1, "watch_only": False}])
