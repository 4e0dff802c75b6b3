"""Clearing away what is older or more than the settings keep. Labelled mail always stays."""

from contextlib import suppress
from datetime import datetime, timedelta

from mailtailor.accounts.users import current_user
from mailtailor.errors import NotFound
from mailtailor.scoring import mailbox
from mailtailor.service import Service
from mailtailor.store import jobs, messages, models, sessions, users
from mailtailor.store.database import now
from mailtailor.store.users import User


def clear_away(service: Service) -> None:
    settings = service.settings
    with service.db.writing() as tx:
        jobs.remove_ended(tx, now() - timedelta(days=settings.keep_jobs_days))
        models.remove_unused_bases(tx)
    with service.db.writing() as tx:
        sessions.remove_expired(tx)
    if not settings.keep_messages and not settings.keep_messages_days:
        return
    cutoff = now() - timedelta(settings.keep_messages_days) if settings.keep_messages_days else None
    with service.db.reading() as tx:
        everyone = users.listed(tx)
    for user in everyone:
        with suppress(NotFound):
            while ids := _expired(service, user, cutoff):
                mailbox.delete_messages(service, user, ids, keep_labelled=True)


def _expired(service: Service, user: User, cutoff: datetime | None) -> list[str]:
    with service.db.reading() as tx:
        if cutoff and (old := messages.oldest_unlabelled(tx, user.id, messages.BATCH, cutoff)):
            return old
        count = current_user(tx, user).message_count
        surplus = count - (service.settings.keep_messages or count)
        if surplus <= 0:
            return []
        return messages.oldest_unlabelled(tx, user.id, min(surplus, messages.BATCH))
