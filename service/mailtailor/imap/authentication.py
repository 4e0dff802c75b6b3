"""Logging in as each provider wants it, and telling why a login was refused."""

import re
from contextlib import suppress

from imapclient.exceptions import IMAPClientAbortError, LoginError

from mailtailor import __version__
from mailtailor.imap.client import Client, Refusal, may_be_refused

# The response codes of RFC 5530, and the words of those servers that use none, as Gmail.
_FOR_NOW = re.compile(
    r"\[(?:UNAVAILABLE|INUSE|LIMIT|SERVERBUG|THROTTLED|OVERQUOTA)\]"
    r"|too many|maximum number|try (?:again )?later|temporar|throttl|bandwidth|not connected",
    re.IGNORECASE,
)


def log_in(client: Client, name: str, secret: str, *, is_token: bool) -> None:
    """Raises LoginError, with advice where the server's capabilities give any."""
    offered = {capability.decode(errors="replace") for capability in client.capabilities()}
    _introduce(client)
    if not is_token:
        _with_password(client, name, secret, offered)
    elif "AUTH=OAUTHBEARER" in offered and "AUTH=XOAUTH2" not in offered:
        client.oauthbearer_login(name, secret)
    else:
        client.oauth2_login(name, secret)
    _introduce(client)


def is_for_now(error: Exception) -> bool:
    return _FOR_NOW.search(str(error)) is not None


def broke_off(error: LoginError) -> bool:
    return isinstance(error.__context__, IMAPClientAbortError)


def _with_password(client: Client, name: str, password: str, offered: set[str]) -> None:
    has_oauth = not offered.isdisjoint({"AUTH=XOAUTH2", "AUTH=OAUTHBEARER"})
    ways = [client.plain_login] if "AUTH=PLAIN" in offered else []
    if "LOGINDISABLED" not in offered and (name + password).isascii():
        ways.append(client.login)  # iCloud offers PLAIN, and then takes only this
    if not ways and "LOGINDISABLED" not in offered:
        raise LoginError("it takes only ASCII in a login and password")
    refusals: list[LoginError] = []
    for way in ways:
        try:
            way(name, password)
        except LoginError as error:
            if refusals and broke_off(error):  # it allows one attempt
                break
            if is_for_now(error) or broke_off(error):
                raise
            refusals.append(error)
        else:
            return
    reason = str(refusals[0]).rstrip(".") if refusals else "it takes no password"
    if has_oauth:
        app_password = "an app password, or " if refusals else ""
        reason += f". It may want {app_password}an OAuth 2 access token with --oauth"
    raise LoginError(reason)


def _introduce(client: Client) -> None:
    """NetEase serves no client that has not said who it is (RFC 2971)."""
    if client.has_capability("ID"):
        with suppress(Refusal), may_be_refused():
            client.id_({"name": "mailtailor", "version": __version__})
