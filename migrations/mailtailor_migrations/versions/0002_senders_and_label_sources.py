"""Sender rules, correspondents, and a source for every label."""

import sqlalchemy as sa
from alembic import op

from mailtailor.labels.sources import of_unsourced

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "sender_rules",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("sender", sa.String(), nullable=False),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="fk_sender_rules_user_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sender_rules"),
        sa.UniqueConstraint("user_id", "sender", name="uq_sender_rules_user_id_sender"),
        sqlite_autoincrement=True,
    )
    for name in ("senders_revision", "decided_with"):
        op.add_column("users", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    # Each user's stored verdicts are decided again when they are next looked at.
    op.execute("UPDATE users SET senders_revision = 1")

    op.execute("ALTER TABLE messages RENAME COLUMN ruling TO override")
    for column in (
        sa.Column("reason", sa.String(), nullable=False, server_default="model"),
        sa.Column("label_source", sa.String()),
        sa.Column("labelled_at", sa.DateTime()),
        sa.Column("seen", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("forged", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("cites", sa.LargeBinary()),
        sa.Column("sent_id", sa.LargeBinary()),
        sa.Column("recipients", sa.LargeBinary()),
    ):
        op.add_column("messages", column)
    _give_labels_a_source()
    op.create_index("ix_messages_user_id_label_source", "messages", ["user_id", "label_source"])


def _give_labels_a_source() -> None:
    connection = op.get_bind()
    kinds = "SELECT DISTINCT user_id, label, folder FROM messages WHERE label IS NOT NULL"
    update = sa.text(
        "UPDATE messages SET label_source = :source, seen = :seen, reason = 'label'"
        " WHERE user_id = :user AND label = :label AND coalesce(folder, '') = :folder"
    )
    for user, label, folder in connection.execute(sa.text(kinds)).all():
        source, seen = of_unsourced(label, folder)
        which = {"user": user, "label": label, "folder": folder or ""}
        connection.execute(update, which | {"source": source, "seen": seen.value})
