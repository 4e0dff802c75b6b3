"""Clearing away what is older or more than the settings keep. Labelled mail always stays."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from mailtailor.accounts.users import current_user
from mailtailor.errors import NotFound
from mailtailor.logs import audit
from mailtailor.scoring import mailbox, rescoring
from mailtailor.service import Service
from mailtailor.settings import Settings
from mailtailor.store import deliveries, expired, jobs, messages, models, sessions, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.users import User

T = TypeVar("T")


def clear_away(service: Service) -> None:
    with service.db.writing() as tx:
        jobs.remove_ended(tx, now() - timedelta(days=service.settings.keep_jobs_days))
        models.remove_unused_bases(tx)
    with service.db.writing() as tx:
        sessions.remove_expired(tx)
    with service.db.reading() as tx:
        everyone = users.listed(tx)
    for user in everyone:
        with suppress(NotFound):
            _clear_for(service, user)
            rescoring.apply_labels(service, user)  # or notes would pile up where nobody looks


def forget_expired(service: Service, user: User) -> None:
    """Let imports bring back what retention has removed, as after raising a limit."""
    with service.db.reading() as tx:
        ids = [gone.id for gone in expired.of_user(tx, current_user(tx, user).id)]
    for batch in messages.batches_of(ids):
        with service.db.writing() as tx:
            expired.remove(tx, user.id, batch)
    audit("expired.forgotten", user=user.name, count=len(ids))


def _clear_for(service: Service, user: User) -> None:
    """In batches, each found without a lock, so that other writers get their turn."""
    settings = service.settings

    def read(find: Callable[[Transaction], T]) -> T:
        with service.db.reading() as tx:
            return find(tx)

    while ids := read(lambda tx: _expired_messages(tx, settings, user)):
        mailbox.delete_messages(service, user, ids, expiring=True)
    cutoff, most = now() - timedelta(settings.keep_deliveries_days), settings.keep_deliveries
    while numbers := read(lambda tx: deliveries.expired(tx, user.id, cutoff, most)):
        with service.db.writing() as tx:
            deliveries.remove(tx, numbers)
    while ids := read(lambda tx: expired.beyond(tx, user.id, settings.max_messages_per_user)):
        with service.db.writing() as tx:
            expired.remove(tx, user.id, ids)


def _expired_messages(tx: Transaction, settings: Settings, user: User) -> list[str]:
    if days := settings.keep_messages_days:
        old = messages.oldest_unlabelled(tx, user.id, messages.BATCH, now() - timedelta(days))
        if old:
            return old
    count, most = current_user(tx, user).message_count, settings.keep_delivered_messages
    if count > most and (delivered := messages.delivered_beyond(tx, user.id, most)):
        return delivered
    surplus = min(count - (settings.keep_messages or count), messages.BATCH)
    return messages.oldest_unlabelled(tx, user.id, surplus) if surplus > 0 else []
