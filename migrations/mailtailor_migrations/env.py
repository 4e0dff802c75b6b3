"""Alembic's entry point. It runs inside the transaction of `Database.migrate`."""

from alembic import context

from mailtailor.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
