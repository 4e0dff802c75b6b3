"""Importing a mail server's whole store: one Maildir for each user."""

from collections.abc import Callable, Iterator
from pathlib import Path

from mailtailor.cli.client import Refused
from mailtailor.cli.importing.files import send_maildir
from mailtailor.cli.importing.meter import Meter
from mailtailor.cli.importing.report import ImportReport
from mailtailor.cli.importing.uploader import Uploader
from mailtailor.errors import Failure
from mailtailor.mail.containers import Skipped, read_path
from mailtailor.mail.containers.paths import is_maildir
from mailtailor.mail.foreign import OVER_IMAP

MAILDIR_NAMES = ("Maildir", ".maildir", "maildir", "mail", ".")  # within a user's folder
DBOX_NAMES = ("sdbox", "mdbox", "dbox", *MAILDIR_NAMES)


def import_tree(
    root: Path,
    domain: str | None,
    uploader_for: Callable[[str], Uploader],
    report: ImportReport,
    meter: Meter,
) -> None:
    maildirs = list(_maildirs(root, domain, report, may_hold_domains=True))
    if not maildirs and not report.faults:
        raise Failure(
            f"{root} holds no user's Maildir. Expected USER/ or DOMAIN/USER/, "
            "each a Maildir or with a folder called Maildir in it."
        )
    meter.expect_files(maildir for _, maildir in maildirs)
    for user, maildir in maildirs:
        uploader = uploader_for(user)
        items = read_path(maildir, uploader.plan.limits, name="Maildir", opener=meter.open)
        try:
            send_maildir(items, uploader, meter)
            uploader.flush()
        except Refused as refusal:
            if refusal.status not in (404, 422):  # those concern this user alone
                raise
            report.skip(Skipped(str(refusal), str(maildir)))


def _is_dbox(folder: Path) -> bool:
    return any(folder.glob("mailboxes/*/dbox-Mails")) or any(folder.glob("storage/m.[0-9]*"))


def _maildirs(
    parent: Path, domain: str | None, report: ImportReport, *, may_hold_domains: bool = False
) -> Iterator[tuple[str, Path]]:
    """Only the levels above a user's folder name them: what lies inside is theirs to forge."""
    for home in sorted(parent.iterdir()):
        if home.name.startswith(".") or not home.is_dir():
            continue
        try:
            maildir = next((home / n for n in MAILDIR_NAMES if is_maildir(home / n)), None)
            if home.is_symlink() or (maildir and maildir.is_symlink()):
                reason = "it is a link, and is not followed: import it with --user"
                report.skip(Skipped(reason, str(maildir or home)))
            elif maildir:
                name = home.name if "@" in home.name or not domain else f"{home.name}@{domain}"
                yield name, maildir
            elif any(_is_dbox(home / name) for name in DBOX_NAMES):
                reason = f"its mail is in Dovecot's sdbox or mdbox format: {OVER_IMAP}"
                report.skip(Skipped(reason, str(home)))
            elif may_hold_domains and "." in home.name and "@" not in home.name:
                yield from _maildirs(home, home.name, report)
            else:
                report.skip(Skipped("it holds no Maildir", str(home), on_purpose=True))
        except OSError as error:
            report.skip(Skipped(f"it cannot be read: {error.strerror}", str(home)))
