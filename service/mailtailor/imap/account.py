"""What mailtailor does in an IMAP account. All but `move` leave it exactly as it was."""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from mailtailor.mail.containers.items import MIB, printable
from mailtailor.mail.folders import FolderLabels, is_trash

FETCH_MESSAGES = 200
FETCH_BYTES = 8 * MIB
SEARCH_MESSAGES = 50_000  # imaplib refuses an answer of more than a megabyte

_UNSELECTABLE = {r"\noselect", r"\nonexistent"}
_VIEWS_AND_DRAFTS = {r"\all", r"\flagged", r"\important", r"\drafts"}
_END_OF_HEADER = re.compile(rb"\n\r?\n")


class FolderClosed(IMAPClientError):  # type: ignore[misc]
    """The server said no, as for lack of rights or space. The connection is still good."""


@dataclass(frozen=True)
class Folder:
    name: str  # as the server spells it
    path: str  # with "/" between the levels
    uses: frozenset[str]  # its attributes in lower case, the special uses of RFC 6154 among them
    is_shared: bool = False  # another user's, or public
    in_trash: bool = False

    @property
    def holds_own_mail(self) -> bool:
        is_drafts = self.path.lower() in ("drafts", "inbox/drafts")
        return not (self.is_shared or is_drafts or self.uses & _VIEWS_AND_DRAFTS)

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.name.casefold(), self.path.casefold())

    def labels(self, asked: FolderLabels) -> FolderLabels:
        """`asked`, extended so that this folder's special use counts in any language."""
        if self.in_trash:
            return replace(asked, enabled=False)
        if any(map(self.is_called, asked.ham)):
            return replace(asked, ham=(self.path,))
        if r"\junk" in self.uses or any(map(self.is_called, asked.spam)):
            return replace(asked, spam=(self.path,))
        if r"\sent" in self.uses and asked.label(self.path) != "spam":
            return replace(asked, sent=(self.path,))
        return asked


class Position(NamedTuple):
    """A UID, which means something only while the folder's UIDVALIDITY stays the same."""

    validity: int
    uid: int


class Summary(NamedTuple):
    uid: int
    size: int
    is_read: bool
    header: bytes


def header_digest(message: bytes) -> bytes:
    """Recognises one delivery, or its header alone, in whichever folder it turns up.

    The header's Received lines come from the user's own server. A Message-ID would let a
    spammer send a second copy, and have it look like a rescue from Junk.
    """
    header = _END_OF_HEADER.split(message, maxsplit=1)[0]
    return hashlib.blake2b(header.replace(b"\r", b"").rstrip(), digest_size=16).digest()


class Account:
    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self._opened: Folder | None = None

    @property
    def can_move(self) -> bool:
        return bool(self._client.has_capability("MOVE"))

    def folders(self) -> list[Folder]:
        listed, shared = [], self._shared_prefixes()
        for attributes, delimiter, name in self._client.list_folders():
            path = name.replace(delimiter.decode(), "/") if delimiter else name
            uses = frozenset(bytes(use).decode(errors="replace").lower() for use in attributes)
            is_shared = f"{name}{(delimiter or b'').decode()}".startswith(shared)
            listed.append(Folder(name, printable(path), uses, is_shared))
        bins = tuple(f"{folder.path}/" for folder in listed if r"\trash" in folder.uses)
        return [
            replace(folder, in_trash=is_trash(folder.path) or f"{folder.path}/".startswith(bins))
            for folder in sorted(listed, key=lambda folder: folder.path)
            if _UNSELECTABLE.isdisjoint(folder.uses)
        ]

    def end(self, folder: Folder) -> Position:
        """Where the folder ends now: later arrivals get higher UIDs."""
        # STATUS is cheaper, but may be stale for the folder that is open.
        status = self._open(folder) if folder == self._opened else {}
        if b"UIDNEXT" not in status:
            with _may_be_refused():
                status = self._client.folder_status(folder.name, ["UIDVALIDITY", "UIDNEXT"])
        return Position(status[b"UIDVALIDITY"], status[b"UIDNEXT"] - 1)

    def uids(self, folder: Folder, first: int, last: int) -> list[int]:
        """The messages with UIDs from `first` to `last`, less those flagged as deleted."""
        if first > last:
            return []
        count = self._open(folder)[b"EXISTS"]
        wanted = ["UID", f"{first}:{last}", "UNDELETED"]
        if min(count, last - first) <= SEARCH_MESSAGES:
            return sorted(self._client.search(wanted))
        # From the top down: an expunge meanwhile then makes the windows overlap, not part.
        found: set[int] = set()
        top = "*"
        for bottom in reversed(range(1, count + 1, SEARCH_MESSAGES)):
            found.update(self._client.search([f"{bottom}:{top}", *wanted]))
            top = str(bottom)
        return sorted(found)

    def summaries(self, folder: Folder, uids: Sequence[int]) -> Iterator[Summary]:
        for start in range(0, len(uids), FETCH_MESSAGES):
            self._keep_open(folder)
            some = uids[start : start + FETCH_MESSAGES]
            found = self._client.fetch(some, ["RFC822.SIZE", "FLAGS", "BODY.PEEK[HEADER]"])
            for uid, parts in sorted(found.items()):
                if header := parts.get(b"BODY[HEADER]"):  # NIL once another client expunged it
                    yield Summary(uid, parts[b"RFC822.SIZE"], rb"\Seen" in parts[b"FLAGS"], header)

    def messages(
        self, folder: Folder, uids: Sequence[int], largest: int
    ) -> Iterator[tuple[int, bytes | None]]:
        """Each UID that is still there, with its message or, past `largest` bytes, None."""
        for start in range(0, len(uids), FETCH_MESSAGES):
            self._keep_open(folder)
            found = self._client.fetch(uids[start : start + FETCH_MESSAGES], ["RFC822.SIZE"])
            sizes = {uid: parts.get(b"RFC822.SIZE", 0) for uid, parts in sorted(found.items())}
            for group in _groups(sizes):
                self._keep_open(folder)
                small = [uid for uid in group if sizes[uid] <= largest]
                found = self._client.fetch(small, ["BODY.PEEK[]"])
                for uid in group:
                    if sizes[uid] > largest:
                        yield uid, None
                    elif (data := found.get(uid, {}).get(b"BODY[]")) is not None:
                        yield uid, data

    def move(self, folder: Folder, uid: int, target: Folder) -> None:
        self._opened = None
        with _may_be_refused():
            self._client.select_folder(folder.name)
            self._client.move([uid], target.name)

    def wait(self, folder: Folder, seen: Position, seconds: float) -> None:
        """Return after `seconds`, or sooner if the folder changes or has grown past `seen`."""
        self._keep_open(folder)
        # News that comes with the answer to IDLE lies in imaplib's buffer and wakes nobody. That
        # is likeliest in a burst of mail, so the first rounds are short.
        deadline, round_seconds = time.monotonic() + seconds, 1
        while self.end(folder) == seen and (left := deadline - time.monotonic()) > 0:
            if not self._client.has_capability("IDLE"):
                time.sleep(left)
            elif self._hears_news(min(left, round_seconds)):
                return
            round_seconds *= 4

    def _hears_news(self, seconds: float) -> bool:
        self._client.idle()
        news = self._client.idle_check(timeout=seconds)
        self._client.idle_done()
        return bool(news)

    def _keep_open(self, folder: Folder) -> None:
        if folder != self._opened:
            self._open(folder)

    def _open(self, folder: Folder) -> dict[bytes, int]:
        self._opened = None
        with _may_be_refused():
            status = self._client.select_folder(folder.name, readonly=True)
        self._opened = folder
        return dict(status)

    def _shared_prefixes(self) -> tuple[str, ...]:
        if not self._client.has_capability("NAMESPACE"):
            return ()
        _, others, public = self._client.namespace()
        return tuple(prefix for prefix, _ in [*(others or ()), *(public or ())] if prefix)


@contextmanager
def _may_be_refused() -> Iterator[None]:
    try:
        yield
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise FolderClosed(str(error)) from error


def _groups(sizes: dict[int, int]) -> Iterator[list[int]]:
    """The UIDs in order, in groups small enough to be fetched at once."""
    group: list[int] = []
    total = 0
    for uid, size in sizes.items():
        if group and total + size > FETCH_BYTES:
            yield group
            group, total = [], 0
        group.append(uid)
        total += size
    yield group
