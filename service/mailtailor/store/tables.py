"""The schema. A change here needs a revision in mailtailor_migrations."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Computed,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
    UniqueConstraint,
    false,
    func,
)

from mailtailor.features.minhash import BANDS


class Moment(TypeDecorator[datetime]):
    """UTC in both directions, since SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Digests(TypeDecorator[bytes]):
    """Packed digests. Rows from before the column have NULL, which reads as none."""

    impl = LargeBinary
    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes:
        return value or b""


# For numbers that every training uses up. SQLite's INTEGER is as wide, and only it autoincrements.
Serial = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _part_of(parent: str) -> ForeignKey:
    return ForeignKey(f"{parent}.id", ondelete="CASCADE")


def _document_columns() -> list[Column[Any]]:
    return [
        Column("sender", String, nullable=False),
        Column("subject", String, nullable=False),
        Column("date", Moment),
        Column("feature_version", Integer, nullable=False),
        Column("words", LargeBinary, nullable=False),  # last: SQLite reads a row from the left
    ]


# One row for each thing that processes take turns at.
locks = Table(
    "locks",
    metadata,
    Column("name", String, primary_key=True),
    Column("done", Boolean, nullable=False),  # for what is done only once
)

# One row, for what the administrator switches while the servers run.
site = Table(
    "site",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("watch_only", Boolean, nullable=False),
)

spaces = Table(
    "spaces",
    metadata,
    Column("name", String, primary_key=True),
    Column("base_id", Serial),
    Column("changed_at", Moment),  # set while the base model lags behind the corpora
)

corpora = Table(
    "corpora",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False, unique=True),
    Column("space", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    sqlite_autoincrement=True,  # here and below: caches rely on an id never coming back
)

corpus_messages = Table(
    "corpus_messages",
    metadata,
    Column("corpus_id", _part_of("corpora"), primary_key=True),
    Column("id", String, primary_key=True),
    Column("label", String, nullable=False),
    *_document_columns(),
)

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", String, nullable=False, unique=True),
    Column("name", String, nullable=False, unique=True),
    Column("space", String, nullable=False),
    Column("in_pool", Boolean, nullable=False),
    Column("max_ham_lost", Double),
    Column("message_count", Integer, nullable=False),
    Column("label_count", Integer, nullable=False),
    Column("model_id", Serial),  # the live model; without one, the space's base serves
    Column("scored_with", Serial),  # the model that all stored margins come from, if one does
    Column("last_version", Integer, nullable=False),
    Column("changed_since", Moment, index=True),  # the first change that no training has seen
    Column("changed_at", Moment),  # the latest
    Column("trained_at", Moment),
    Column("created_at", Moment, nullable=False),
    # Another number whenever their rules, the site's, their names or their labels change.
    Column("senders_revision", BigInteger, nullable=False, server_default="0"),
    Column("decided_with", BigInteger, nullable=False, server_default="0"),  # by stored verdicts
    Column("feature_bytes", BigInteger, nullable=False, server_default="0"),  # of their messages
    Column("watch_only", Boolean),  # none while the site's setting applies
    # Of the mailbox, since the last training. A label or new public mail counts as all of it.
    Column("changed_share", Double, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

# A user's name and aliases, so that one key keeps them all distinct.
user_names = Table(
    "user_names",
    metadata,
    Column("name", String, primary_key=True),
    Column("user_id", _part_of("users"), nullable=False, index=True),
)

sender_rules = Table(
    "sender_rules",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("user_id", _part_of("users")),  # none for a rule of the whole site
    Column("sender", String, nullable=False),  # an address or a domain
    Column("rule", String, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("user_id", "sender"),
    sqlite_autoincrement=True,
)

BAND_NAMES = [f"band{band}" for band in range(BANDS)]

messages = Table(
    "messages",
    metadata,
    Column("user_id", _part_of("users"), primary_key=True),
    Column("id", String, primary_key=True),
    Column("label", String),
    Column("label_source", String),
    Column("labelled_at", Moment),
    Column("seen", Integer, nullable=False, server_default="0"),  # the flags of `Seen`
    Column("forged", Boolean, nullable=False, server_default=false()),
    Column("cites", Digests),  # the Message-IDs that it answers
    Column("sent_id", Digests),  # of sent mail only: its Message-ID
    Column("recipients", Digests),  # likewise
    Column("reason", String, nullable=False, server_default="model"),
    Column("override", String),  # the verdict, unless the reason is the model
    Column("margin", Double),
    Column("folder", String),
    Column("added_at", Moment, nullable=False),
    *(Column(band, Integer, nullable=False) for band in BAND_NAMES),
    Column("sender_name", String, nullable=False, server_default=""),
    *_document_columns(),
    *(Index(None, "user_id", column) for column in ("label_source", *BAND_NAMES)),
    # The last two tell sent mail, so that a histogram of the rest reads only this index.
    Index("ix_messages_user_id_margin", "user_id", "margin", "seen", "label"),
)
MESSAGE_TIME = func.coalesce(messages.c.date, messages.c.added_at)
Index("ix_messages_user_id_time", messages.c.user_id, MESSAGE_TIME)

# Messages whose stored verdict may be outdated, and with bands also those of their near copies.
rechecks = Table(
    "rechecks",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("user_id", _part_of("users"), nullable=False, index=True),
    Column("id", String, nullable=False),  # of a message, which may be gone
    *(Column(band, Integer) for band in BAND_NAMES),
    sqlite_autoincrement=True,
)

# What retention has removed from `messages`.
expired_messages = Table(
    "expired_messages",
    metadata,
    Column("user_id", _part_of("users"), primary_key=True),
    Column("id", String, primary_key=True),
    Column("seen", Integer, nullable=False),
    Column("expired_at", Moment, nullable=False),
)

# Verdicts as they were given. A record outlasts its message and its model.
deliveries = Table(
    "deliveries",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("user_id", _part_of("users"), nullable=False),
    Column("id", String, nullable=False),  # of the message
    Column("delivered_at", Moment, nullable=False, index=True),
    Column("verdict", String, nullable=False),
    Column("flagged", Boolean, nullable=False),
    Column("watch_only", Boolean, nullable=False),
    Column("score", Double, nullable=False),
    Column("spam_threshold", Double, nullable=False),
    Column("reason", String, nullable=False),
    Column("model_version", Integer, nullable=False),
    Column("sender", String, nullable=False),
    Column("sender_name", String, nullable=False, server_default=""),
    Column("subject", String, nullable=False),
    Column("message_id", String, nullable=False),  # the header
    Index(None, "user_id", "delivered_at"),
    Index(None, "user_id", "id"),
)

models = Table(
    "models",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("user_id", _part_of("users")),  # none for a base model
    Column("version", Integer, nullable=False),
    Column("base_id", ForeignKey("models.id"), index=True),
    Column("signature", String, index=True),  # of a base model's corpora
    Column("recipe", JSON, nullable=False),
    Column("report", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("arrays", LargeBinary, nullable=False),
    Index(None, "user_id", "version", unique=True),
    sqlite_autoincrement=True,
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False, index=True),  # equal for equal requests
    Column("automatic", Boolean, nullable=False),
    Column("last_state", String),  # set when its last task goes with a deleted user
    Column("created_at", Moment, nullable=False, index=True),
)

# Unfinished tasks stand in a line for each user, and in line 0 for base models. Looking them up by
# state and user instead takes quadratic time whenever the planner believes the queue to be empty.
_LINE = "CASE WHEN state IN ('queued', 'running') THEN coalesce(user_id, 0) END"

# One model to train: the unit that workers share out.
tasks = Table(
    "tasks",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("job_id", _part_of("jobs"), nullable=False),
    Column("position", Integer, nullable=False),  # in its job
    Column("turn", Serial, nullable=False),  # in the queue
    Column("user_id", _part_of("users"), index=True),  # none for the space's base model
    Column("space", String, nullable=False),
    Column("recipe", JSON, nullable=False),
    Column("state", String, nullable=False),
    Column("line", Integer, Computed(_LINE, persisted=True)),
    Column("attempt", Integer, nullable=False),
    Column("stage", String),
    Column("progress", Double, nullable=False),
    Column("error", String),
    Column("warning", String),
    Column("model_version", Integer),
    Column("seen_at", Moment, nullable=False),  # when queued, last heard of, or ended
    Index(None, "job_id", "state"),
    Index(None, "line", "id"),
    Index(None, "state", "turn", "id"),
    sqlite_autoincrement=True,
)

keys = Table(
    "keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("name", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("user_id", _part_of("users"), index=True),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("last_used_at", Moment),
)

# Who is signed in to the console, and the one-time links that sign in.
sessions = Table(
    "sessions",
    metadata,
    Column("digest", String, primary_key=True),
    Column("kind", String, nullable=False),
    Column("key_id", _part_of("keys"), index=True),  # none for the configured admin key
    Column("seal", String),  # only for that key
    Column("expires_at", Moment, nullable=False),
)
