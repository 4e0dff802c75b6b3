"""Finding, creating, changing and deleting users."""

from collections.abc import Collection, Mapping
from typing import Any

from mailtailor.accounts import names
from mailtailor.errors import Conflict, NotFound
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import locks, models, users
from mailtailor.store.database import Transaction
from mailtailor.store.users import User


def find_user(tx: Transaction, name: str) -> User | None:
    folded = names.fold(name)
    return users.named(tx, folded) if names.is_possible(folded) else None


def user_named(tx: Transaction, name: str) -> User:
    if user := find_user(tx, name):
        return user
    raise unknown_user(name)


def unknown_user(name: str) -> NotFound:
    return NotFound(f"There is no user {name!r}. Uploading a mailbox creates one.")


def current_user(tx: Transaction, user: User, *, lock: bool = False) -> User:
    """The user as this transaction sees them."""
    if found := users.get(tx, user.id, lock=lock):
        return found
    raise NotFound(f"The user {user.name!r} has just been deleted.")


def find_or_create_user(service: Service, name: str, space: str) -> User:
    with service.db.writing() as tx:
        locks.take(tx, "names")
        if user := find_user(tx, name):
            return user
        user = users.add(tx, names.new_user_name(name), space)
    audit("user.created", user=user.name)
    return user


def change_user(service: Service, user: User, changes: Mapping[str, Any]) -> User:
    """Set any of `name`, `aliases`, `in_pool` and `max_ham_lost`."""
    with service.db.writing() as tx:
        locks.take(tx, "names")
        user = current_user(tx, user, lock=True)
        if changes.keys() & {"name", "aliases"}:
            aliases = changes.get("aliases", users.aliases(tx, user))
            give_names(tx, user, changes.get("name", user.name), aliases)
        if options := {k: changes[k] for k in ("in_pool", "max_ham_lost") if k in changes}:
            users.change(tx, user.id, **options)
        changed = current_user(tx, user)
    audit("user.changed", user=user.name, **changes)
    return changed


def give_names(tx: Transaction, user: User, name: str, aliases: Collection[str]) -> None:
    name, *others = map(names.new_user_name, [name, *aliases])
    for wanted in (name, *others):
        if (owner := users.named(tx, wanted)) and owner.id != user.id:
            raise Conflict(f"The name {wanted!r} belongs to the user {owner.name!r}.")
    users.set_names(tx, user.id, name, others)
    users.note_new_senders(tx, user.id)


def delete_user(service: Service, user: User) -> None:
    with service.db.writing() as tx:
        users.remove(tx, user.id)
        models.remove_unused_bases(tx)
    audit("user.deleted", user=user.name)
