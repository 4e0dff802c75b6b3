"""The index of margins also says which mail was sent, so that a histogram reads no rows."""

from alembic import op

revision = "0009"
down_revision = "0008"

INDEX = "ix_messages_user_id_margin"


def upgrade() -> None:
    op.drop_index(INDEX, "messages")
    op.create_index(INDEX, "messages", ["user_id", "margin", "seen", "label"])
