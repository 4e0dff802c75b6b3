"""What mailtailor does in an IMAP account. All but `move` leave it exactly as it was."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from mailtailor.imap.client import Client, Refusal, may_be_refused
from mailtailor.mail.containers.items import MIB, printable
from mailtailor.mail.folders import FolderLabels, is_trash

FETCH_MESSAGES = 200
FETCH_BYTES = 8 * MIB
SEARCH_MESSAGES = 50_000  # imaplib refuses an answer of more than a megabyte

_UNSELECTABLE = {r"\noselect", r"\nonexistent"}
_VIEWS = {r"\all", r"\flagged", r"\important"}
_END_OF_HEADER = re.compile(rb"\n\r?\n")

Parts = dict[bytes, Any]  # of one message, by the names that FETCH gives them


@dataclass(frozen=True)
class Folder:
    name: str  # as the server spells it
    path: str  # with "/" between the levels
    uses: frozenset[str]  # its attributes in lower case, the special uses of RFC 6154 among them
    is_shared: bool = False  # another user's, or public
    in_trash: bool = False

    @property
    def holds_own_mail(self) -> bool:
        return not (self.is_shared or self.is_drafts or self.uses & _VIEWS)

    @property
    def is_drafts(self) -> bool:
        is_named = self.path.lower() in ("drafts", "inbox/drafts")
        return not self.is_shared and (is_named or r"\drafts" in self.uses)

    @property
    def is_all_mail(self) -> bool:
        """A view of the other folders. At Gmail, archived mail is here and nowhere else."""
        return not self.is_shared and r"\all" in self.uses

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
    is_read: bool
    received: float | None  # by the server's clock; a move does not change it
    header: bytes

    @property
    def digest(self) -> bytes:
        return header_digest(self.header)


class Withheld(NamedTuple):
    """A message that exists, but that the server did not hand over. It may do so later."""

    uid: int
    reason: str


def header_digest(message: bytes) -> bytes:
    """Recognises one delivery, or its header alone, in whichever folder it turns up.

    The header's Received lines come from the user's own server. A Message-ID would let a
    spammer send a second copy, and have it look like a rescue from Junk.
    """
    header = _END_OF_HEADER.split(message, maxsplit=1)[0]
    return hashlib.blake2b(header.replace(b"\r", b"").rstrip(), digest_size=16).digest()


class Account:
    def __init__(self, log_in: Callable[[], Client]) -> None:
        self._log_in = log_in
        self._client = log_in()
        self._opened: Folder | None = None
        self._validity = 0  # of the open folder

    def close(self, *, politely: bool) -> None:
        """A LOGOUT in the middle of a command would get no answer."""
        if politely:
            with suppress(OSError, IMAPClientError):
                self._client.logout()
        with suppress(OSError):
            self._client.shutdown()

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
            replace(folder, in_trash=_has_trash_name(folder) or f"{folder.path}/".startswith(bins))
            for folder in sorted(listed, key=lambda folder: folder.path)
            if _UNSELECTABLE.isdisjoint(folder.uses)
        ]

    def end(self, folder: Folder) -> Position:
        """Where the folder ends now: later arrivals get higher UIDs."""
        # STATUS is cheaper, but may be stale for the folder that is open.
        status = self._open(folder) if folder == self._opened else {}
        if b"UIDNEXT" not in status:
            with may_be_refused():
                status = self._client.folder_status(folder.name, ["UIDVALIDITY", "UIDNEXT"])
        return Position(status[b"UIDVALIDITY"], status[b"UIDNEXT"] - 1)

    def uids(self, folder: Folder, first: int, last: int) -> list[int]:
        """The messages with UIDs from `first` to `last`, less those flagged as deleted."""
        if first > last:
            return []
        count = self._open(folder)[b"EXISTS"]
        wanted = ["UID", f"{first}:{last}", "UNDELETED"]
        if min(count, last - first) <= SEARCH_MESSAGES:
            return sorted(self._search(wanted))
        # From the top down: an expunge meanwhile then makes the windows overlap, not part.
        found: set[int] = set()
        top = "*"
        for bottom in reversed(range(1, count + 1, SEARCH_MESSAGES)):
            found.update(self._search([f"{bottom}:{top}", *wanted]))
            top = str(bottom)
        return sorted(found)

    def summaries(self, folder: Folder, uids: Sequence[int]) -> Iterator[Summary | Withheld]:
        """One for each UID that is still there."""
        items = ["FLAGS", "INTERNALDATE", "BODY.PEEK[HEADER]"]
        for start in range(0, len(uids), FETCH_MESSAGES):
            for uid, parts in self._fetch(folder, uids[start : start + FETCH_MESSAGES], items):
                if isinstance(parts, Withheld):
                    yield parts
                    continue
                is_read, date = rb"\Seen" in parts.get(b"FLAGS", ()), parts.get(b"INTERNALDATE")
                yield Summary(uid, is_read, date and date.timestamp(), parts[b"BODY[HEADER]"])

    def messages(
        self, folder: Folder, uids: Sequence[int], largest: int
    ) -> Iterator[tuple[int, bytes | Withheld | None]]:
        """Each UID that is still there, with its message or, past `largest` bytes, None."""
        for start in range(0, len(uids), FETCH_MESSAGES):
            sizes, some = {}, uids[start : start + FETCH_MESSAGES]
            for uid, parts in self._fetch(folder, some, ["RFC822.SIZE"]):
                if isinstance(parts, Withheld):
                    yield uid, parts
                elif parts[b"RFC822.SIZE"] > largest:
                    yield uid, None
                else:
                    sizes[uid] = parts[b"RFC822.SIZE"]
            for group in _groups(sizes):
                for uid, parts in self._fetch(folder, group, ["BODY.PEEK[]"]):
                    yield uid, parts if isinstance(parts, Withheld) else parts[b"BODY[]"]

    def move(self, folder: Folder, uid: int, target: Folder) -> None:
        self._opened = None
        with may_be_refused():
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
            elif self._client.hears_news(min(left, round_seconds)):
                return
            round_seconds *= 4

    def _fetch(
        self, folder: Folder, uids: Sequence[int], items: list[str]
    ) -> Iterator[tuple[int, Parts | Withheld]]:
        """Together, and then singly those for which the last of `items` did not come."""
        needed = items[-1].replace(".PEEK", "").encode()
        together, reason = self._ask(folder, uids, items)
        for uid in uids:
            found = together
            if _lacks(found.get(uid), needed) and len(uids) > 1:
                found, reason = self._ask(folder, [uid], items)
            if not _lacks(found.get(uid), needed):
                yield uid, found[uid]
            elif self.uids(folder, uid, uid):  # else another client has just removed it
                yield uid, Withheld(uid, reason)

    def _ask(
        self, folder: Folder, uids: Sequence[int], items: list[str]
    ) -> tuple[dict[int, Parts], str]:
        """What came, and why the rest did not."""
        self._keep_open(folder)
        try:
            with may_be_refused():
                return self._client.fetch(uids, items), "the server sent nothing for it"
        except Refusal as error:
            return {}, f"the server refused it ({error})"
        except (IMAPClientAbortError, OSError):
            # Dovecot hangs up on a message that it cannot read.
            validity = self._validity
            self.close(politely=False)
            self._client = self._log_in()
            if self._open(folder)[b"UIDVALIDITY"] != validity:
                raise
            return {}, "the server broke off when asked for it"

    def _search(self, criteria: list[str]) -> list[int]:
        with may_be_refused():
            return list(self._client.search(criteria))

    def _keep_open(self, folder: Folder) -> None:
        if folder != self._opened:
            self._open(folder)

    def _open(self, folder: Folder) -> dict[bytes, int]:
        self._opened = None
        with may_be_refused():
            status = self._client.select_folder(folder.name, readonly=True)
        self._opened, self._validity = folder, status[b"UIDVALIDITY"]
        return dict(status)

    def _shared_prefixes(self) -> tuple[str, ...]:
        if not self._client.has_capability("NAMESPACE"):
            return ()
        _, others, public = self._client.namespace()
        return tuple(prefix for prefix, _ in [*(others or ()), *(public or ())] if prefix)


def _has_trash_name(folder: Folder) -> bool:
    """The server's mark outranks the folder's own name, which may mean both."""
    is_marked = not folder.uses.isdisjoint({r"\junk", r"\sent"})
    return is_trash(folder.path.rpartition("/")[0] if is_marked else folder.path)


def _lacks(parts: Parts | None, name: bytes) -> bool:
    """Microsoft 365 may answer OK with no such part, with NIL, or with an empty one."""
    value = parts.get(name) if parts else None
    return value is None or (isinstance(value, bytes) and (not value or value.isspace()))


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
