"""Reaching an IMAP account, always over TLS with a verified certificate."""

import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from imapclient.exceptions import IMAPClientError, LoginError

from mailtailor.errors import Exit, Failure
from mailtailor.imap.account import Account
from mailtailor.imap.authentication import broke_off, is_for_now, log_in
from mailtailor.imap.client import Client

PORTS = {"imaps": 993, "imap": 143}
TIMEOUT_SECONDS = 120


class ImapError(Failure):
    """The account cannot be used as asked, and trying again would not help."""


class ImapUnavailable(ImapError):
    """The server could not be reached, or broke off."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Exit.UNREACHABLE)


class LoginRefused(ImapError):
    """The password or token was not accepted."""


class LoginDeferred(ImapUnavailable):
    """The server is there, but takes no login for now."""


def is_imap_url(text: str) -> bool:
    return text.lower().startswith(("imaps://", "imap://"))


@dataclass(frozen=True)
class Address:
    scheme: str
    login: str
    host: str
    port: int
    folder: str | None

    @classmethod
    def parse(cls, url: str) -> Self:
        # The errors never repeat the address, as it may hold a password.
        usage = "an IMAP address reads imaps://LOGIN@HOST[:PORT][/FOLDER]"
        try:
            parts = urlsplit(url, allow_fragments=False)
            port = parts.port
            (parts.hostname or "").encode("idna")
        except ValueError:
            raise ImapError(usage, Exit.USAGE) from None
        if parts.scheme not in PORTS or not parts.hostname or not parts.username or parts.query:
            raise ImapError(usage, Exit.USAGE)
        if parts.password is not None:
            raise ImapError(
                "other users of this machine can see a password in the address: "
                "use --password-file or MAILTAILOR_IMAP_PASSWORD",
                Exit.USAGE,
            )
        folder = unquote(parts.path).strip("/") or None
        port = port or PORTS[parts.scheme]
        return cls(parts.scheme, unquote(parts.username), parts.hostname, port, folder)

    @property
    def account(self) -> str:
        """The same on both usual ports, so that one account has one history."""
        port = "" if self.port in PORTS.values() else f":{self.port}"
        return f"{self.login.lower()}@{self.host}{port}"


@dataclass(frozen=True)
class Login:
    address: Address
    secret: str = field(repr=False)
    is_token: bool = False
    ca_file: Path | None = None


@contextmanager
def connect(login: Login) -> Iterator[Account]:
    address = login.address
    server = f"{address.host}:{address.port}"
    try:
        context = ssl.create_default_context(cafile=login.ca_file)
    except OSError as error:
        raise ImapError(f"{login.ca_file} holds no certificate in PEM form") from error
    try:
        account = Account(lambda: _logged_in(login, context))
        try:
            yield account
        except BaseException:
            account.close(politely=False)
            raise
        account.close(politely=True)
    except ssl.SSLCertVerificationError as error:
        raise ImapError(
            f"the certificate of {server} is not trusted ({error.verify_message}): "
            "use the name that it was issued for, or give your own authority with --ca-file"
        ) from error
    except LoginError as error:
        if is_for_now(error):
            raise LoginDeferred(f"{server} takes no login for now: {error}") from error
        if broke_off(error):
            raise ImapUnavailable(f"{server} broke off the login: {error}") from error
        advice = ". The token may have expired" if login.is_token else ""
        raise LoginRefused(
            f"{server} refused the login of {address.login}: {str(error).rstrip('.')}{advice}."
        ) from error
    except (OSError, IMAPClientError) as error:
        if getattr(error, "reason", None) == "WRONG_VERSION_NUMBER":
            raise ImapError(
                f"{server} does not start with TLS: use imap:// for STARTTLS"
            ) from error
        # A busy server may also say so in its greeting, or only after the login.
        is_busy = isinstance(error, IMAPClientError) and is_for_now(error)
        kind = LoginDeferred if is_busy else ImapUnavailable
        raise kind(f"IMAP with {server} failed: {error}") from error


def _logged_in(login: Login, context: ssl.SSLContext) -> Client:
    address = login.address
    is_tls = address.scheme == "imaps"
    with ExitStack() as on_failure:
        client: Client = on_failure.enter_context(
            Client(
                address.host, address.port, ssl=is_tls, ssl_context=context, timeout=TIMEOUT_SECONDS
            )
        )
        if not is_tls:
            if not client.has_capability("STARTTLS"):
                raise ImapError(f"{address.host} offers no STARTTLS, so no password was sent")
            client.starttls(context)
        log_in(client, address.login, login.secret, is_token=login.is_token)
        on_failure.pop_all()
    return client
