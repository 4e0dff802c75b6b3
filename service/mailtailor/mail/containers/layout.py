"""What a file's path says: whether it is mail, and of which folder.

Archives are read in one pass, so each path is judged alone, without a look at its neighbours.
"""

import re
from base64 import b64decode
from collections.abc import Sequence
from typing import NamedTuple

from mailtailor.mail.containers.deleted import maildir_flags
from mailtailor.mail.containers.items import printable

_BOOKKEEPING = re.compile(
    r"\..*|dovecot[.-].*|courier.*|maildirfolder|maildirsize|subscriptions|table_of_contents"
    r"|Thumbs\.db|desktop\.ini|.*\.(?:msf|dat|plist|sieve|svbin|emlxpart|lock)",
    re.DOTALL,
)
_BOOKKEEPING_FOLDERS = {"__MACOSX", ".imap", ".git", ".notmuch", "courierimapkeywords"}
_COMPRESSION = re.compile(r"\.(?:gz|bz2|xz)$", re.IGNORECASE)
_MAILBOX_SUFFIX = re.compile(r"\.(?:mbox|mbx|sbd)$", re.IGNORECASE)
_MAILDIR_ROOTS = ("maildir", ".maildir")
_SHIFTED = re.compile(r"&([A-Za-z0-9+,]*)-")


class Place(NamedTuple):
    source: str
    folder: str | None = None  # if the file is one message
    mbox_folder: str | None = None  # if it is an mbox
    one_message: bool = False  # known from the path, so never split, whatever it holds
    is_eml: bool = False  # named as one message, but it may be an mbox

    @property
    def expects_message(self) -> bool:
        return self.one_message or self.is_eml


def locate(path: Sequence[str], source: str) -> Place | None:
    """The place of the file whose path has these levels, or None for a mail program's own file."""
    *parents, name = path
    source = printable(source)
    name = _COMPRESSION.sub("", name)
    is_eml = name.lower().endswith((".eml", ".emlx"))
    is_mbox = _MAILBOX_SUFFIX.search(name) is not None
    if _BOOKKEEPING.fullmatch(name) or not _BOOKKEEPING_FOLDERS.isdisjoint(parents):
        return None
    if "Attachments" in parents and "Data" in parents:  # Apple Mail's, beside .partial.emlx
        return None
    if parents[-1:] == ["tmp"] and not is_mbox and (not is_eml or len(parents) > 1):
        return None  # a delivery to a Maildir that is still under way
    if parents[-1:] in (["cur"], ["new"]) and not is_mbox:
        # Some clients move mail by copying it and flagging the original as trashed.
        trashed = "T" in maildir_flags(name)
        return Place(source, None if trashed else _maildir_folder(parents[:-1]), one_message=True)
    folder = _folder(parents)
    # Apple exports Junk as Junk.mbox/mbox; MH and public corpora number their files.
    names_folder = is_mbox or not (is_eml or name == "mbox" or name[:1].isdigit())
    mbox_folder = _folder([*parents, name]) if names_folder else folder
    return Place(source, folder, mbox_folder, is_eml=is_eml)


def _maildir_folder(levels: list[str]) -> str:
    for depth in reversed(range(len(levels))):
        if levels[depth].lower() in _MAILDIR_ROOTS:
            levels = levels[depth + 1 :]
            break
    if levels and levels[-1].startswith("."):  # Maildir++ writes Lists/News as .Lists.News
        levels = levels[-1][1:].split(".")
    return printable(_SHIFTED.sub(_unshift, "/".join(levels))) or "INBOX"


def _unshift(run: re.Match[str]) -> str:
    """Folders on disk are often named as in IMAP, in modified UTF-7 (RFC 3501, section 5.1.3)."""
    try:
        return b64decode(run[1].replace(",", "/") + "==").decode("utf-16-be") or "&"
    except ValueError:
        return run[0]


def _folder(levels: list[str]) -> str | None:
    # Apple Mail keeps a folder's messages in Name.mbox/UUID/Data/1/Messages.
    if levels[-1:] == ["Messages"] and (
        boxes := [level for level in levels if level.endswith(".mbox")]
    ):
        levels = boxes
    path = "/".join(_MAILBOX_SUFFIX.sub("", level) for level in levels)
    return printable(_SHIFTED.sub(_unshift, path)) or None
