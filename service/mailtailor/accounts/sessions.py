"""Sessions of the console. A session acts as the key that began it, and ends with that key."""

import hmac
import secrets
from datetime import timedelta

from mailtailor.accounts import access
from mailtailor.data_folder import KEY_FILE
from mailtailor.errors import Forbidden, Unauthorized
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import keys, sessions
from mailtailor.store.database import Transaction, now
from mailtailor.store.keys import Key
from mailtailor.store.sessions import Grant, Kind

LINK_MINUTES = 15
SESSION_HOURS = 12
LIFETIMES: dict[Kind, timedelta] = {
    "link": timedelta(minutes=LINK_MINUTES),
    "session": timedelta(hours=SESSION_HOURS),
}


def sign_in_with_key(service: Service, secret: str) -> str:
    """The token of a new session."""
    key = access.authenticate(service, secret)
    if key.scope not in ("admin", *access.MANAGE):
        raise Forbidden(f"The console needs a key of scope 'admin' or 'user', not '{key.scope}'.")
    with service.db.writing() as tx:
        token = _issue(service, tx, "session", key)
    audit("session.started", key=key.id)
    return token


def sign_in_with_link(service: Service, link_token: str) -> str:
    """The token of a new session. The link is then used up."""
    with service.db.reading() as tx:  # so that strangers can't take the write lock
        key = _key_behind(service, tx, "link", link_token)
    if key:
        with service.db.writing() as tx:
            if sessions.remove(tx, access.digest(link_token)):
                audit("session.started", key=key.id)
                return _issue(service, tx, "session", key)
    raise Unauthorized("This link has been used or has expired. Sign in with an API key.")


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


def _issue(service: Service, tx: Transaction, kind: Kind, key: Key) -> str:
    token = secrets.token_urlsafe(32)
    configured = key is access.CONFIGURED_ADMIN
    grant = Grant(None, _seal(service, token)) if configured else Grant(key.id, None)
    sessions.add(tx, access.digest(token), kind, grant, now() + LIFETIMES[kind])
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
