"""`mailtailor import`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from mailtailor.cli.client import ApiKey, Client, Url
from mailtailor.cli.imap_options import PANEL, CaFile, OAuth, PasswordFile, login_for
from mailtailor.cli.importing.accounts import import_account
from mailtailor.cli.importing.files import import_path
from mailtailor.cli.importing.meter import Meter
from mailtailor.cli.importing.report import ImportReport
from mailtailor.cli.importing.tree import import_tree
from mailtailor.cli.importing.uploader import Plan, StatedLabel, Uploader
from mailtailor.cli.output import AsJson, note, progress_bar
from mailtailor.cli.sending import STANDARD_INPUT
from mailtailor.errors import Exit, Failure
from mailtailor.imap.login import Address, is_imap_url
from mailtailor.mail.containers import ContainerLimits
from mailtailor.mail.folders import FolderLabels
from mailtailor.settings import Settings

Sources = Annotated[
    list[str] | None,
    typer.Argument(help="Files, folders or imaps://LOGIN@HOST. By default, standard input."),
]
User = Annotated[str | None, typer.Option("--user", "-u", help="Into this user's mailbox.")]
Corpus = Annotated[str | None, typer.Option(help="Into this corpus of labelled public mail.")]
Tree = Annotated[bool, typer.Option("--tree", help="Each Maildir in the folder is one user's.")]
Domain = Annotated[str | None, typer.Option(help="With --tree: added to names that have none.")]
Space = Annotated[str | None, typer.Option(help="The feature space, for svmlight.")]
Label = Annotated[
    StatedLabel | None,
    typer.Option(help="The label of every message; none ignores all.", rich_help_panel="Labels"),
]
ByFolder = Annotated[
    bool, typer.Option(help="Junk means spam, and Sent ham.", rich_help_panel="Labels")
]
SpamFolders = Annotated[
    list[str] | None, typer.Option(help="Another folder of spam.", rich_help_panel="Labels")
]
HamFolders = Annotated[
    list[str] | None, typer.Option(help="Another folder of ham.", rich_help_panel="Labels")
]
Rescan = Annotated[
    bool, typer.Option("--rescan", help="Read all mail, not just new.", rich_help_panel=PANEL)
]


def import_mail(
    sources: Sources = None,
    user: User = None,
    corpus: Corpus = None,
    tree: Tree = False,
    domain: Domain = None,
    space: Space = None,
    label: Label = None,
    folder_labels: ByFolder = True,
    spam_folder: SpamFolders = None,
    ham_folder: HamFolders = None,
    password_file: PasswordFile = None,
    oauth: OAuth = False,
    ca_file: CaFile = None,
    rescan: Rescan = False,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Add mail to a mailbox or a corpus. Running it again adds only what is new."""
    if sum(map(bool, (user, corpus, tree))) != 1:
        raise Failure("Say where the mail goes: one of --user, --corpus and --tree.", Exit.USAGE)
    if domain and not tree:
        raise Failure("--domain goes with --tree.", Exit.USAGE)
    if (spam_folder or ham_folder) and (label or not folder_labels):
        raise Failure(
            "--spam-folder and --ham-folder have no effect with --label or --no-folder-labels.",
            Exit.USAGE,
        )
    if not sources and sys.stdin.isatty():
        raise Failure("Name the files, folders or IMAP account to import.", Exit.USAGE)
    sources = sources or [str(STANDARD_INPUT)]
    addresses = [Address.parse(source) for source in sources if is_imap_url(source)]
    paths = [_existing(source) for source in sources if not is_imap_url(source)]
    if tree and (addresses or not all(path.is_dir() for path in paths)):
        raise Failure("--tree takes folders.", Exit.USAGE)
    if len({address.account for address in addresses}) > 1:
        raise Failure("Import one IMAP account at a time: there is one password.", Exit.USAGE)

    client = Client(url, key)
    logins = [login_for(address, password_file, oauth, ca_file) for address in addresses]
    folders = FolderLabels(folder_labels, tuple(spam_folder or ()), tuple(ham_folder or ()))
    plan = Plan(label, folders, space, _limits())

    with _reporting(as_json) as report, progress_bar() as bar:
        meter = Meter(bar, report)

        def uploader_for(name: str) -> Uploader:
            return Uploader(client, name, plan, report, is_corpus=bool(corpus))

        if name := user or corpus:
            uploader = uploader_for(name)
            meter.expect_files(paths)
            for path in paths:
                import_path(path, uploader, meter)
            uploader.flush()
            for login in logins:
                import_account(login, uploader, meter, rescan=rescan)
        else:
            for root in paths:
                import_tree(root, domain, uploader_for, report, meter)


def _existing(source: str) -> Path:
    path = Path(source)
    if not source or (path != STANDARD_INPUT and not path.exists()):
        raise Failure(f"There is no file or folder {source!r}.", Exit.USAGE)
    return path


def _limits() -> ContainerLimits:
    """The settings that the server reads too, since containers are opened on this side."""
    try:
        return Settings().container_limits
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0]).upper()
        raise Failure(f"MAILTAILOR_{name}: {fault['msg']}.", Exit.USAGE) from None


@contextmanager
def _reporting(as_json: bool) -> Iterator[ImportReport]:
    """However the import ends, say what it has done."""
    report = ImportReport()
    show = report.print_as_json if as_json else report.print_as_text
    try:
        yield report
    except (Failure, KeyboardInterrupt):
        if report.stored or report.skipped_count:
            show()
            note("The import stopped early. What was added stays; run it again for the rest.")
        raise
    show()
    if report.faults:
        raise typer.Exit(Exit.PARTLY if report.stored else Exit.FAILED)
