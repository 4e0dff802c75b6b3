"""Sessions of the console. A session acts as the key that began it, and ends with that key.

The links that sign in a mailbox's owner belong to a key of that user which has no secret. So it
is listed and revoked as any other, and goes with its user.
"""

import hmac
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from pydantic import Field

from mailtailor.accounts import access
from mailtailor.accounts.users import current_user
from mailtailor.data_folder import KEY_FILE
from mailtailor.errors import Forbidden, Unauthorized
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import keys, sessions
from mailtailor.store.database import Transaction, now
from mailtailor.store.keys import Key
from mailtailor.store.sessions import Grant, Kind
from mailtailor.store.users import User

LINK_MINUTES = 15
SESSION_HOURS = 12
LIFETIMES: dict[Kind, timedelta] = {
    "link": timedelta(minutes=LINK_MINUTES),
    "session": timedelta(hours=SESSION_HOURS),
}
OWNERS_LINK_HOURS = 72
OWNERS_SESSION = timedelta(days=30)  # longer, since they need their administrator to get back in
OWNERS_PAGE = "welcome"

LinkHours = Annotated[int, Field(ge=1, le=30 * 24)]


@dataclass(frozen=True)
class SignInLink:
    url: str
    expires_at: datetime


class Session(NamedTuple):
    token: str
    kept_for: timedelta | None = None  # none if the browser should forget it when it closes


def sign_in_with_key(service: Service, secret: str) -> str:
    """The token of a new session."""
    key = access.authenticate(service, secret)
    if key.scope not in ("admin", *access.MANAGE):
        raise Forbidden(f"The console needs a key of scope 'admin' or 'user', not '{key.scope}'.")
    with service.db.writing() as tx:
        token = _issue(service, tx, "session", key)
    audit("session.started", key=key.id)
    return token


def sign_in_with_link(service: Service, link_token: str) -> Session:
    """The link is then used up."""
    with service.db.reading() as tx:  # so that strangers can't take the write lock
        key = _key_behind(service, tx, "link", link_token)
    if key:
        with service.db.writing() as tx:
            if sessions.remove(tx, access.digest(link_token)):
                audit("session.started", key=key.id)
                kept_for = OWNERS_SESSION if key.user else None
                return Session(_issue(service, tx, "session", key, kept_for), kept_for)
    raise Unauthorized("This link has been used or has expired.")


def new_owners_link(service: Service, user: User, console_url: str, hours: int) -> SignInLink:
    """Browsers send no fragment, so neither this server nor a proxy can log the token."""
    lifetime = timedelta(hours=hours)
    with service.db.writing() as tx:
        digest = _digest_of_links(current_user(tx, user, lock=True))
        key = keys.with_digest(tx, digest)
        key = key or keys.add(tx, digest, "sign-in links", "user", user.id, expires_at=None)
        expires_at, token = now() + lifetime, _issue(service, tx, "link", key, lifetime)
    audit("link.created", key=key.id, user=user.name, hours=hours)
    return SignInLink(f"{console_url.rstrip('/')}/{OWNERS_PAGE}#{token}", expires_at)


def revoke_owners_links(service: Service, user: User) -> None:
    """Those that are unused, and the sessions that the others began."""
    with service.db.writing() as tx:
        if key := keys.with_digest(tx, _digest_of_links(current_user(tx, user, lock=True))):
            keys.remove(tx, key.id)
            audit("key.revoked", key=key.id)


def new_link_token(service: Service) -> str | None:
    """For the admin key that this server was given or made, unless that has been revoked."""
    file = service.settings.data_dir / KEY_FILE
    with service.db.writing() as tx:
        if service.settings.api_key:
            return _issue(service, tx, "link", access.CONFIGURED_ADMIN)
        key = keys.with_digest(tx, access.digest(file.read_text().strip()))
        return _issue(service, tx, "link", key) if key else None


def key_of_session(service: Service, token: str) -> Key | None:
    with service.db.reading() as tx:
        return _key_behind(service, tx, "session", token)


def sign_out(service: Service, token: str) -> None:
    if key := key_of_session(service, token):
        with service.db.writing() as tx:
            sessions.remove(tx, access.digest(token))
        audit("session.ended", key=key.id)


def _digest_of_links(user: User) -> str:
    """It is not hexadecimal, so no secret has it as its digest."""
    return f"links:{user.key}"


def _issue(
    service: Service, tx: Transaction, kind: Kind, key: Key, lifetime: timedelta | None = None
) -> str:
    token = secrets.token_urlsafe(32)
    configured = key is access.CONFIGURED_ADMIN
    grant = Grant(None, _seal(service, token)) if configured else Grant(key.id, None)
    sessions.add(tx, access.digest(token), kind, grant, now() + (lifetime or LIFETIMES[kind]))
    return token


def _key_behind(service: Service, tx: Transaction, kind: Kind, token: str) -> Key | None:
    if (grant := sessions.get(tx, access.digest(token), kind)) is None:
        return None
    if grant.key_id:
        if (key := keys.with_id(tx, grant.key_id)) is None or key.has_expired():
            return None
        access.note_use(service, key)
        return key
    return access.CONFIGURED_ADMIN if grant.seal == _seal(service, token) else None


def _seal(service: Service, token: str) -> str:
    """Changes with the configured key. Without the token, it is no help in guessing that key."""
    key = service.settings.api_key
    secret = access.digest(key.get_secret_value() if key else "")
    return hmac.digest(token.encode(), secret.encode(), "sha256").hex()
