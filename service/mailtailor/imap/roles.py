"""The part that each of an account's folders plays for `watch`."""

from collections.abc import Sequence
from dataclasses import dataclass

from mailtailor.imap.account import Account, Folder
from mailtailor.imap.login import ImapError
from mailtailor.mail.folders import FolderLabels
from mailtailor.mail.label import Label


@dataclass(frozen=True)
class Rules:
    inboxes: Sequence[str] = ("INBOX",)
    junk: str | None = None  # in place of the folder that the server marks as Junk
    move_spam: bool = False


@dataclass(frozen=True)
class Roles:
    inboxes: list[Folder]  # what arrives here is scored
    junk: list[Folder]  # spam is moved to the first
    others: list[Folder]  # mail can be rescued to these, as to the inboxes

    def named(self, name: str) -> Folder | None:
        folders = [*self.inboxes, *self.junk, *self.others]
        return next((folder for folder in folders if folder.name == name), None)


def assign_roles(account: Account, rules: Rules) -> Roles:
    folders = account.folders()
    inboxes = [find_folder(folders, name) for name in rules.inboxes]
    junk = [find_folder(folders, rules.junk)] if rules.junk else _usual_junk(folders)
    if not set(inboxes).isdisjoint(junk):
        raise ImapError("one folder cannot be both watched for new mail and used as Junk")
    if rules.move_spam and not junk:
        raise ImapError("there is no Junk folder to move spam to: name one with --junk-folder")
    if rules.move_spam and not account.can_move:
        raise ImapError("this server has no MOVE command, and mailtailor never deletes a message")
    junk_trees = tuple(f"{folder.path}/" for folder in junk)
    others = [
        folder
        for folder in folders
        if folder not in inboxes
        and folder.holds_own_mail
        and not (folder.in_trash or _meaning(folder))
        and not f"{folder.path}/".startswith(junk_trees)
    ]
    return Roles(inboxes, junk, others)


def find_folder(folders: list[Folder], name: str) -> Folder:
    matches = [folder for folder in folders if folder.is_called(name)]
    if not matches:
        known = ", ".join(folder.path for folder in folders)
        raise ImapError(f"the account has no folder {name}; it has {known}")
    return min(matches, key=lambda folder: name not in (folder.name, folder.path))


def _usual_junk(folders: list[Folder]) -> list[Folder]:
    """The server's word on which folder is Junk, or else the names' word."""
    junk = [folder for folder in folders if folder.holds_own_mail and _meaning(folder) == "spam"]
    return [folder for folder in junk if r"\junk" in folder.uses] or junk


def _meaning(folder: Folder) -> Label | None:
    return folder.labels(FolderLabels()).label(folder.path)
