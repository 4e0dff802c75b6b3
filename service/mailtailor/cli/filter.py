"""`mailtailor filter`. It starts once for each delivery, so it needs only the standard library."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NoReturn

from mailtailor.cli.light_client import LightClient
from mailtailor.stamping import Rating, stamp

TIMEOUT_SECONDS = 5.0  # Dovecot kills a filter after ten


def main() -> None:
    """Copy a message from standard input to standard output, adding X-Spam-* headers."""
    started = time.monotonic()
    # Not --help anywhere: that could be a recipient's name, and the text would replace the mail.
    if sys.argv[2:] == ["--help"] or os.isatty(0):
        _parser().print_help()
        return
    try:
        with open(0, "rb", closefd=False) as source:
            message = source.read()
        result = _filtered_or_unchanged(message, started)
        with open(1, "wb", closefd=False) as sink:
            sink.write(result)
    except OSError as error:  # exit 0 would pass a part of the message off as the whole
        _complain(f"the message could not be copied: {error}")
        sys.exit(os.EX_TEMPFAIL)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _parser() -> _Parser:
    parser = _Parser(
        prog="mailtailor filter",
        description=main.__doc__,
        epilog="If anything fails, the message passes unchanged and the exit code is 0.",
        add_help=False,
        allow_abbrev=False,
    )
    option = parser.add_argument
    option("--user", "-u", required=True, help="The recipient: a user's name or alias.")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--deliver", action="store_true", help="Also keep the message, with its verdict.")
    mode("--learn", choices=("spam", "ham"), help="Label the message instead of scoring it.")
    option("--config", metavar="FILE", help="Lines that set MAILTAILOR_URL and MAILTAILOR_API_KEY.")
    option("--url", help="The server. By default, the one started here.")
    option("--key", help="By default, the key in the data folder.")
    option(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=TIMEOUT_SECONDS,
        help="For the whole command. By default, %(default)g.",
    )
    return parser


def _filtered_or_unchanged(message: bytes, started: float) -> bytes:
    try:
        options = _parser().parse_args(sys.argv[2:])
        return _before(started + options.timeout, lambda: _filtered(message, options))
    except Exception as error:
        _complain(f"the message passes unchanged: {error}")
        return message


def _filtered(message: bytes, options: argparse.Namespace) -> bytes:
    client = LightClient(options.url, options.key, options.config)
    if options.learn:
        client.post(options.user, f"mailbox?label={options.learn}", message)
        return message
    route = "deliveries" if options.deliver else "classify"
    (item,) = client.post(options.user, route, message)["items"]
    return stamp(message, Rating.of_item(item))


def _before(deadline: float, work: Callable[[], bytes]) -> bytes:
    """In a thread, since a socket's timeout bounds neither a name lookup nor a trickle."""
    outcomes: SimpleQueue[bytes | Exception] = SimpleQueue()

    def attempt() -> None:
        try:
            outcomes.put(work())
        except Exception as error:
            outcomes.put(error)

    Thread(target=attempt, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=max(deadline - time.monotonic(), 0))
    except Empty:
        raise TimeoutError("the server did not answer in time") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _complain(text: str) -> None:
    # Not print(): where standard error is closed, that would write into the message.
    line = "".join(c if c.isprintable() else " " for c in text[:500])
    with suppress(OSError):
        os.write(2, f"mailtailor filter: {line}\n".encode())
