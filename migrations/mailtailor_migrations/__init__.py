"""Alembic revisions of the mailtailor database."""
