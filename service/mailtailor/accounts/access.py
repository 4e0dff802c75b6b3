"""API keys, and what each may do."""

import hashlib
import os
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from mailtailor.accounts.users import find_user, unknown_user, user_named
from mailtailor.data_folder import KEY_FILE
from mailtailor.errors import Forbidden, Invalid, NotFound, Unauthorized
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import keys, locks
from mailtailor.store.database import Transaction, now
from mailtailor.store.keys import Key, Scope
from mailtailor.store.users import User

CONFIGURED_ADMIN = Key(id="configured", name="MAILTAILOR_API_KEY", scope="admin")
CATCH_UP_SECONDS = 1
USE_PRECISION = timedelta(minutes=1)  # so that a key in use costs few writes

# Who may do what, beside admin keys, which may do everything.
CLASSIFY: tuple[Scope, ...] = ("user", "feedback", "deliver", "classify")
DELIVER: tuple[Scope, ...] = ("user", "feedback", "deliver")
TEACH: tuple[Scope, ...] = ("user", "feedback")
MANAGE: tuple[Scope, ...] = ("user",)
MONITOR: tuple[Scope, ...] = ("metrics",)
ADMINISTER: tuple[Scope, ...] = ()


@dataclass(frozen=True, kw_only=True)
class NewKey(Key):
    key: str


def is_configured_admin(service: Service, secret: str) -> bool:
    configured = service.settings.api_key
    return configured is not None and secrets.compare_digest(
        digest(secret), digest(configured.get_secret_value())
    )


def authenticate(service: Service, secret: str) -> Key:
    if is_configured_admin(service, secret):
        return CONFIGURED_ADMIN
    hashed = digest(secret)
    key = service.memo.recall(("key", hashed), lambda tx: keys.with_digest(tx, hashed))
    note_use(service, key := _if_valid(key))
    return key


def require_valid(service: Service, key: Key) -> None:
    """Again, for a request that takes long."""
    if key != CONFIGURED_ADMIN:
        _if_valid(service.memo.recall(("key id", key.id), lambda tx: keys.with_id(tx, key.id)))


def _if_valid(key: Key | None) -> Key:
    if key is None:
        raise Unauthorized("This API key is unknown or has been revoked.")
    if key.has_expired():
        raise Unauthorized(f"This API key expired at {key.expires_at:%Y-%m-%d %H:%M} UTC.")
    return key


def note_use(service: Service, key: Key) -> None:
    moment = now()
    if key.last_used_at is None or moment - key.last_used_at > USE_PRECISION:
        service.key_uses.add(_write_uses, (key.id, moment), size=100)


def _write_uses(service: Service, uses: list[tuple[str, datetime]]) -> None:
    for key_id, moment in dict(uses).items():
        with service.db.writing() as tx:
            keys.note_use(tx, key_id, moment)


def require(key: Key, scopes: tuple[Scope, ...]) -> None:
    if key.scope != "admin" and key.scope not in scopes:
        raise Forbidden(f"A key of scope '{key.scope}' may not do this.")


def require_reach(key: Key, user: User | None) -> None:
    """The same refusal whether or not the user exists, so that a key can't probe for names."""
    if key.user_id is not None and (user is None or user.id != key.user_id):
        raise Forbidden("This key is limited to another user.")


def reach(service: Service, key: Key, name: str) -> User:
    """The user of this name, if the key may see them."""
    user = service.memo.recall(("user", name), lambda tx: find_user(tx, name))
    require_reach(key, user)
    if user is None:
        raise unknown_user(name)
    return user


def create_key(
    service: Service, name: str, scope: Scope, user: str | None, expires_at: datetime | None = None
) -> NewKey:
    if expires_at and expires_at <= now():
        raise Invalid("The key would have expired already.")
    if scope == "user" and user is None:
        raise Invalid("A key of scope 'user' needs a user.")
    if scope in ("admin", "metrics") and user is not None:
        raise Invalid(f"A key of scope '{scope}' cannot be limited to a user.")
    with service.db.writing() as tx:
        user_id = None if user is None else user_named(tx, user).id
        key = _add_key(tx, name, scope, user_id, expires_at)
    audit("key.created", key=key.id, scope=scope, user=key.user)
    return key


def list_keys(service: Service) -> list[Key]:
    service.key_uses.flush().wait(CATCH_UP_SECONDS)
    with service.db.reading() as tx:
        return keys.listed(tx)


def revoke_key(service: Service, key_id: str) -> None:
    with service.db.writing() as tx:
        if not keys.remove(tx, key_id):
            raise NotFound(f"There is no key {key_id!r}.")
    audit("key.revoked", key=key_id)


def make_first_key(service: Service) -> None:
    """Where nobody could administer the service, leave an admin key in the data folder."""
    if service.settings.api_key:
        return
    with service.db.writing() as tx:
        locks.take(tx, "first-key")
        if any(key.scope == "admin" and not key.has_expired() for key in keys.listed(tx)):
            return
        key = _add_key(tx, "first start", "admin", None)
        service.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = service.settings.data_dir / KEY_FILE
        with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            print(key.key, file=file)
    audit("key.created", key=key.id, scope="admin")


def digest(secret: str) -> str:
    # A fast hash is enough: the keys that are stored are 256 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _add_key(
    tx: Transaction,
    name: str,
    scope: Scope,
    user_id: int | None,
    expires_at: datetime | None = None,
) -> NewKey:
    secret = f"mt_{secrets.token_urlsafe(32)}"
    return NewKey(
        **vars(keys.add(tx, digest(secret), name, scope, user_id, expires_at)), key=secret
    )
