"""The options that `import` and `watch` share, and what they open."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from mailtailor.data_folder import data_folder
from mailtailor.errors import Exit, Failure
from mailtailor.imap.history import History
from mailtailor.imap.login import Address, Login

HISTORY_FILE = "imap.db"
PASSWORD_VARIABLE = "MAILTAILOR_IMAP_PASSWORD"
PANEL = "IMAP"

PasswordFile = Annotated[
    Path | None,
    typer.Option(help=f"Holds the password. Else {PASSWORD_VARIABLE}.", rich_help_panel=PANEL),
]
OAuth = Annotated[
    bool,
    typer.Option("--oauth", help="The password is an OAuth 2 access token.", rich_help_panel=PANEL),
]
CaFile = Annotated[
    Path | None,
    typer.Option(
        exists=True,
        dir_okay=False,
        help="Trust these certificates (PEM) in place of the system's.",
        rich_help_panel=PANEL,
    ),
]


def login_for(
    address: Address, password_file: Path | None, oauth: bool, ca_file: Path | None
) -> Login:
    if password_file:
        secret = password_file.read_text(encoding="utf-8-sig", errors="replace").rstrip("\r\n")
    elif not (secret := os.environ.get(PASSWORD_VARIABLE, "")) and sys.stdin.isatty():
        secret = typer.prompt(f"Password of {address.account}", hide_input=True, err=True)
    if not secret:
        raise Failure(f"No password: use --password-file or set {PASSWORD_VARIABLE}.", Exit.USAGE)
    return Login(address, secret, oauth, ca_file)


@contextmanager
def history_of(address: Address, reader: str) -> Iterator[History]:
    path = data_folder() / HISTORY_FILE
    try:
        with closing(History(path, address.account, reader)) as history:
            yield history
    except sqlite3.Error as error:
        raise Failure(f"{path} cannot be used: {error}.") from error
