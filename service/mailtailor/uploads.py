"""An upload's bytes as batches of documents, with a reason in place of each that can't be read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import SEEK_END, BytesIO
from typing import NamedTuple, Self

from mailtailor import errors
from mailtailor.accounts import names
from mailtailor.features import svmlight
from mailtailor.features.document import Document
from mailtailor.features.reading import read_messages
from mailtailor.mail import containers
from mailtailor.mail.containers import RawMessage, Skipped
from mailtailor.mail.containers.formats import may_expand
from mailtailor.mail.containers.items import printable
from mailtailor.mail.label import Label
from mailtailor.mail.svmlight import lines_of, looks_like_svmlight, may_be_svmlight
from mailtailor.mail.unreadable import Unreadable
from mailtailor.settings import Settings
from mailtailor.store.spaces import MAIL
from mailtailor.streams import Stream
from mailtailor.turns import give_way

MESSAGE = "message/rfc822"
SVMLIGHT = "text/x-svmlight"
ANY_FILE = "application/octet-stream"

BATCH_MESSAGES = 1000
BATCH_BYTES = 8 * 2**20
HEAD_BYTES = 8192
SMALL_BYTES = 2**16
SHARE_BYTES = 2**20  # the least that is worth a process

_NUMBERED = re.compile(r"message \d+")
_RUN_TOGETHER = re.compile(rb"(?=.+?(?:From|Subject): )[^\r\n\0]*+")


class Entry(NamedTuple):
    content: Document | Unreadable
    raw: bytes = b""  # of mail only
    source: str = ""  # its file and its place in that, if the upload names one


class Share(NamedTuple):
    """Every so manieth message. The others stand in their places, unread."""

    number: int = 0
    of: int = 1


_WHOLE = Share()
_OF_ANOTHER_SHARE = Entry(Unreadable("another process reads it"))


@dataclass(frozen=True)
class File:
    stream: Stream  # seekable
    media_type: str = ANY_FILE
    name: str = ""  # only files of a form have one
    label: Label | None = None  # of everything in it
    name_is_folder: bool = False  # if it is an mbox

    @property
    def is_one_message(self) -> bool:
        """In a form, the type only repeats the name's ending, and an .eml may be an mbox."""
        return self.media_type == MESSAGE and not self.name

    def size(self) -> int:
        size = self.stream.seek(0, SEEK_END)
        self.stream.seek(0)
        return size

    def head(self) -> bytes:
        head = self.stream.read(HEAD_BYTES)
        self.stream.seek(0)
        return head


@dataclass(frozen=True)
class Upload:
    files: Sequence[File]
    space: str | None = None  # as asked for
    share: Share = _WHOLE

    @classmethod
    def of_message(cls, raw: bytes) -> Self:
        return cls([File(BytesIO(raw), MESSAGE)])

    def is_quick(self) -> bool:
        """One message, or so little that reading it holds nobody up."""
        if len(self.files) != 1:
            return False
        (file,) = self.files
        is_small = file.size() < SMALL_BYTES and not may_expand(file.head())
        return file.is_one_message or is_small

    def most_shares(self, cores: int) -> int:
        """Each share walks through the whole upload, so one that must be unpacked isn't shared."""
        if len(self.files) != 1 or self.is_svmlight or may_expand(self.files[0].head()):
            return 1
        return max(1, min(cores, self.files[0].size() // SHARE_BYTES))

    @cached_property
    def is_svmlight(self) -> bool:
        kinds = {_is_svmlight(file, self.space not in (None, MAIL)) for file in self.files}
        if len(kinds) > 1:
            raise errors.Invalid("The upload mixes svmlight with mail. Send them separately.")
        return True in kinds

    def space_for(self, owner: str, existing: str | None) -> str:
        """The feature space, which must be the one that the user or corpus already has."""
        if not self.is_svmlight:
            if self.space not in (None, MAIL):
                raise errors.Invalid(f"Mail belongs to the space 'mail', not {self.space!r}.")
            space = MAIL
        elif self.space == MAIL:
            raise errors.Invalid("svmlight cannot be mixed with mail: name another space.")
        elif self.space:
            space = names.plain_name(self.space, "space")
        else:
            space = existing if existing and existing != MAIL else "svmlight"
        if existing not in (None, space):
            raise errors.Invalid(
                f"{owner!r} holds {_contents(existing)}, which cannot be mixed with "
                f"{_contents(space)}. Use another name."
            )
        return space

    def batches(self, settings: Settings) -> Iterator[list[Entry]]:
        if not self.files:
            raise errors.Invalid("The form has no file in the field 'files'.")
        for file in self.files:
            try:
                is_rows = self.is_svmlight
                yield from _rows(file, settings) if is_rows else _mail(file, settings, self.share)
            except (containers.NotMail, containers.TooLarge) as error:
                if len(self.files) > 1:
                    yield [Entry(Unreadable(str(error)).at(printable(file.name)))]
                elif isinstance(error, containers.TooLarge):
                    raise errors.TooLarge(f"The upload is refused: {error}.") from error
                else:
                    raise errors.Invalid(f"The upload cannot be read: {error}.") from error


def _contents(space: str | None) -> str:
    return "mail" if space == MAIL else f"svmlight of the space {space!r}"


def _is_svmlight(file: File, has_space: bool) -> bool:
    if file.media_type == SVMLIGHT:
        return True
    head = file.head()
    if not (may_be_svmlight(head) if has_space else looks_like_svmlight(head, file.name)):
        return False
    if file.name:  # browsers don't know the media type
        return True
    raise errors.Invalid(f"This is svmlight, not mail. Send it with Content-Type: {SVMLIGHT}.")


def _mail(file: File, settings: Settings, share: Share) -> Iterator[list[Entry]]:
    items: list[RawMessage | Skipped | None] = []
    size = 0
    for number, found in enumerate(_items(file, settings)):
        give_way()
        items.append(item := found if number % share.of == share.number else None)
        size += len(item.data) if isinstance(item, RawMessage) else 0
        if len(items) == BATCH_MESSAGES * share.of or size >= BATCH_BYTES:
            yield _entries(items, file, settings)
            items, size = [], 0
    if items:
        yield _entries(items, file, settings)


def _items(file: File, settings: Settings) -> Iterator[RawMessage | Skipped]:
    if _RUN_TOGETHER.fullmatch(file.head()):
        raise containers.NotMail("it has no line ends: with curl, use --data-binary and not -d")
    if may_be_svmlight(file.head()):
        raise containers.NotMail(
            "it is not mail; if its lines are svmlight rows, "
            f"name their space or send them as {SVMLIGHT}"
        )
    if not file.is_one_message:
        return containers.read_stream(
            file.stream, settings.container_limits, file.name, name_is_folder=file.name_is_folder
        )
    limit = settings.max_message_size
    if file.size() > limit:
        raise containers.TooLarge(f"the message is larger than the limit of {limit:,} bytes")
    return iter([containers.read_single(file.stream.read())])


def _entries(
    items: list[RawMessage | Skipped | None], file: File, settings: Settings
) -> list[Entry]:
    raws = [item.data for item in items if isinstance(item, RawMessage)]
    contents = iter(read_messages(raws, settings.reading_limits))
    entries = []
    for item in items:
        if not isinstance(item, RawMessage):
            reason = item and Unreadable(item.reason).at(item.source)
            entries.append(Entry(reason) if reason else _OF_ANOTHER_SHARE)
            continue
        # The receipt's index says as much as a bare "message 3".
        source = "" if _NUMBERED.fullmatch(item.source) else item.source
        if isinstance(content := next(contents), Document):
            content.folder, content.label = item.folder, file.label
        entries.append(_entry(content, item.data, source))
    return entries


def _entry(content: Document | Unreadable, raw: bytes, source: str) -> Entry:
    return Entry(content.at(source) if isinstance(content, Unreadable) else content, raw, source)


def _rows(file: File, settings: Settings) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for row in svmlight.read_rows(lines_of(file.stream), settings.max_features_per_row):
        give_way()
        if isinstance(row, Document):
            row.label = file.label or row.label
            size += row.bag.features.nbytes + row.bag.counts.nbytes
        batch.append(_entry(row, b"", printable(file.name)))
        if len(batch) == BATCH_MESSAGES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
