"""Finding, creating, changing and deleting users."""

from collections.abc import Collection, Mapping
from typing import Any

from mailtailor.accounts import names
from mailtailor.errors import Conflict, NotFound
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import jobs, locks, messages, models, users
from mailtailor.store.database import Transaction
from mailtailor.store.spaces import MAIL
from mailtailor.store.users import User
from mailtailor.turns import give_way

OPTIONS = ("in_pool", "max_ham_lost", "watch_only")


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


def put_user(service: Service, name: str, changes: Mapping[str, Any]) -> tuple[User, bool]:
    """Create a user with no mail, or change the one of this name. Says whether they are new."""
    with service.db.reading() as tx:
        if (user := find_user(tx, name)) and not changes:
            return user, False
    with service.db.writing() as tx:
        locks.take(tx, "names")
        user = found = find_user(tx, name)
        if user is None:
            names.require_matchable(name := names.new_user_name(name))
            user = users.add(tx, name, MAIL)
        user = _change(tx, user, changes)
    audit("user.changed" if found else "user.created", user=user.name, **changes)
    return user, found is None


def change_user(service: Service, user: User, changes: Mapping[str, Any]) -> User:
    """Set any of `name`, `aliases` and the `OPTIONS`.

    A former name stays as an alias if `keep_old_name`, which is so unless `aliases` are given.
    """
    with service.db.writing() as tx:
        locks.take(tx, "names")
        changed = _change(tx, user, changes)
    audit("user.changed", user=user.name, **changes)
    return changed


def _change(tx: Transaction, user: User, changes: Mapping[str, Any]) -> User:
    user = current_user(tx, user, lock=True)
    if changes.keys() & {"name", "aliases"}:
        name, former = changes.get("name", user.name), users.aliases(tx, user)
        aliases = changes.get("aliases", former)
        for new in set(map(names.new_user_name, [name, *aliases])) - {user.name, *former}:
            names.require_matchable(new)
        keeps_name = changes.get("keep_old_name", "aliases" not in changes)
        give_names(tx, user, name, [*aliases, user.name] if keeps_name else aliases)
    if options := {option: changes[option] for option in OPTIONS if option in changes}:
        users.change(tx, user.id, **options)
    return current_user(tx, user)


def give_names(tx: Transaction, user: User, name: str, aliases: Collection[str]) -> None:
    name, *others = map(names.new_user_name, [name, *aliases])
    for wanted in (name, *others):
        if (owner := users.named(tx, wanted)) and owner.id != user.id:
            raise Conflict(f"The name {wanted!r} belongs to the user {owner.name!r}.")
    users.set_names(tx, user.id, name, others)
    users.note_new_senders(tx, user.id)


def delete_user(service: Service, user: User) -> None:
    """A large mailbox goes a batch at a time, so that other writers get their turn."""
    is_gone = False
    while not is_gone:
        with service.db.writing() as tx:
            found = users.get(tx, user.id, lock=True)
            if is_gone := not (found and _remove_a_batch(tx, found)):
                jobs.keep_last_states(tx, user.id)
                users.remove(tx, user.id)
                models.remove_unused_bases(tx)
        give_way()
    audit("user.deleted", user=user.name)


def _remove_a_batch(tx: Transaction, user: User) -> bool:
    """False once what is left is little."""
    if user.message_count <= messages.BATCH:
        return users.remove_some_records(tx, user.id, messages.BATCH) >= messages.BATCH
    batch = messages.sample(tx, user.id, messages.BATCH)
    messages.remove(tx, user.id, [m.id for m in batch])
    users.note_change(tx, user, -len(batch), labels=-sum(bool(m.label) for m in batch))
    users.note_new_senders(tx, user.id)
    return bool(batch)
