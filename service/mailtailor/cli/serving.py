"""Commands that run on the server's side. Their imports wait, to keep --help quick."""

import os
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailtailor.cli.output import note, say
from mailtailor.data_folder import DEFAULT_PORT, KEY_FILE, URL_FILE
from mailtailor.errors import Exit, Failure, Unavailable

if TYPE_CHECKING:
    from mailtailor.service import Service

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}

SpamdPort = Annotated[
    int | None,
    typer.Option(
        min=0, max=65535, envvar="MAILTAILOR_SPAMD_PORT", help="Also speak spamd's protocol here."
    ),
]
SpamdHost = Annotated[
    str, typer.Option(envvar="MAILTAILOR_SPAMD_HOST", help="Its address. It asks for no key.")
]
SpamdTell = Annotated[
    bool,
    typer.Option(
        "--spamd-tell", envvar="MAILTAILOR_SPAMD_TELL", help="Let its clients label mail."
    ),
]
SpamdDeliver = Annotated[
    bool,
    typer.Option(
        "--spamd-deliver",
        envvar="MAILTAILOR_SPAMD_DELIVER",
        help="Keep the mail that it scores, with its verdict.",
    ),
]
Processes = Annotated[
    int,
    typer.Option(
        min=1,
        max=64,
        envvar="MAILTAILOR_PROCESSES",
        help="How many answer requests, and how many cores one bulk request may use.",
    ),
]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    spamd_port: SpamdPort = None,
    spamd_host: SpamdHost = "127.0.0.1",
    spamd_tell: SpamdTell = False,
    spamd_deliver: SpamdDeliver = False,
    processes: Processes = 1,
) -> None:
    """Run the API, the console and, without a broker, the worker."""
    if not hasattr(os, "fork"):
        raise Failure("The server needs a system with fork(). On Windows, use WSL or Docker.")
    from mailtailor import server
    from mailtailor.spamd.listener import SpamdOptions
    from mailtailor.startup import prepare_apart

    if (spamd_tell or spamd_deliver) and spamd_port is None:
        option = "--spamd-tell" if spamd_tell else "--spamd-deliver"
        raise Failure(f"{option} needs --spamd-port.", Exit.USAGE)
    service = open_service()
    listener = listen(host, port)
    spamd = None
    if spamd_port is not None:
        spamd = SpamdOptions(listen(spamd_host, spamd_port), spamd_tell, spamd_deliver)
    prepare_apart(service)
    url, folder = _url_of(listener), service.settings.data_dir
    say(f"mailtailor is serving at {url}")
    if spamd:
        say(f"The spamd listener is on {spamd_host}, port {spamd.socket.getsockname()[1]}")
    with suppress(OSError):  # a folder that is missing, read-only or full is no reason not to serve
        (folder / URL_FILE).write_text(f"{url}\n")
    _say_where_the_key_is(service)
    # The output of a server that others can reach may go to a log that others can read.
    if sys.stdout.isatty() or ip_address(listener.getsockname()[0]).is_loopback:
        _print_sign_in_link(service, url)
    server.serve(service, listener, spamd, processes)


def worker(
    processes: Annotated[int, typer.Option(min=1, help="Trainings at once.")] = 1,
) -> None:
    """Train models for the servers that share this database."""
    from mailtailor.jobs.dispatch import run_worker

    run_worker(open_service(), processes)


def migrate() -> None:
    """Create or upgrade the database, as `serve` does at its start."""
    from mailtailor.startup import prepare

    prepare(service := open_service())
    note("The database is up to date.")
    _say_where_the_key_is(service)


def backup(file: Annotated[Path, typer.Argument(help="A file that doesn't exist yet.")]) -> None:
    """Copy the SQLite database, also while the server runs."""
    open_service().db.back_up(file)
    note(f"Saved {file}.")


def open_service() -> "Service":
    from pydantic import ValidationError

    from mailtailor.logs import start_logging
    from mailtailor.service import Service
    from mailtailor.settings import Settings

    try:
        settings = Settings()
    except ValidationError as error:
        faults = (f"MAILTAILOR_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise Failure(" ".join(faults), Exit.USAGE) from None
    start_logging(settings.log_level)
    return Service(settings)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Failure(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def _print_sign_in_link(service: "Service", url: str) -> None:
    from mailtailor.accounts.sessions import LINK_MINUTES, new_link_token
    from mailtailor.console.views.sign_in import sign_in_link

    with suppress(OSError, Unavailable):  # no key file, or a full disk: serve all the same
        if token := new_link_token(service):
            link = sign_in_link(url, token)
            say(f"Open the console (this link works once, for {LINK_MINUTES} minutes): {link}")


def _say_where_the_key_is(service: "Service") -> None:
    file = service.settings.data_dir / KEY_FILE
    if not service.settings.api_key and file.exists():
        say(f"The admin key is in {file}")


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = EVERY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
