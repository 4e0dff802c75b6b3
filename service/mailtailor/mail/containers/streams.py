"""Reading one file or upload, whatever it turns out to be."""

from collections.abc import Iterator
from typing import IO

from mailtailor.mail.containers.archives import Member, tar_members, zip_members
from mailtailor.mail.containers.blocks import Blocks, Expansion, blocks_of, decompress
from mailtailor.mail.containers.deleted import deleted_in_apple_mail
from mailtailor.mail.containers.formats import (
    ARCHIVES,
    COMPRESSED,
    HEAD_BYTES,
    Format,
    identify,
    unwrap_emlx,
)
from mailtailor.mail.containers.items import (
    ContainerLimits,
    Damaged,
    Item,
    NotMail,
    RawMessage,
    Skipped,
    TooLarge,
    oversize,
    printable,
    too_many_entries,
)
from mailtailor.mail.containers.layout import Place, locate
from mailtailor.mail.containers.mbox import read_mbox

DEFAULT_LIMITS = ContainerLimits()
NOT_A_MESSAGE = "it is not mail: it starts with neither a header nor a 'From ' line"


def read_single(data: bytes) -> RawMessage:
    """`data` as one message, never split, even if it looks like an mbox."""
    kind = identify(data[:HEAD_BYTES])
    if kind in COMPRESSED or kind in ARCHIVES:
        raise NotMail(f"it is a {kind.value} file, not one message: send it as application/mbox")
    return RawMessage(unwrap_emlx(data) if kind is Format.EMLX else data, None, "message 1")


def read_stream(
    stream: IO[bytes],
    limits: ContainerLimits = DEFAULT_LIMITS,
    name: str = "",
    *,
    name_is_folder: bool = True,
) -> Iterator[Item]:
    """The messages in a message, mbox, emlx, tar or zip, compressed or not.

    NotMail and TooLarge are raised only before the first item. Later trouble ends the items with
    a Skipped that says what was not read. Only a zip needs `stream` to be seekable.
    Every source starts with `name`. If `name_is_folder`, an mbox called Junk is the folder Junk.
    """
    place = (locate([name], name) if name else None) or Place(printable(name))
    return read_file(stream, place if name_is_folder else place._replace(mbox_folder=None), limits)


def read_file(
    stream: IO[bytes], place: Place, limits: ContainerLimits, *, among_others: bool = False
) -> Iterator[Item]:
    """As `read_stream`. A file that was found `among_others` must look like mail to be read."""
    last = None
    try:
        for item in _Reader(limits).file(stream, place, among_others):
            last = item.source
            yield item
    except (Damaged, NotMail, TooLarge) as error:
        if last is not None:
            yield Skipped(f"nothing after {last} was read: {error}", place.source or "the rest")
        elif isinstance(error, Damaged):
            raise NotMail(f"{error}: copy or export it again") from error
        else:
            raise
    if last is None:
        raise NotMail("the archive holds no mail: expected a Maildir, mbox or .eml files in it")


class _Reader:
    """Takes off one file's layers: compression, an archive, each member's compression."""

    def __init__(self, limits: ContainerLimits) -> None:
        self._limits = limits
        self._expansion = Expansion(limits)

    def file(self, stream: IO[bytes], place: Place, among_others: bool) -> Iterator[Item]:
        packed = Blocks(blocks_of(stream))
        kind, blocks = self._open(packed)
        if kind is Format.TAR:
            return self._archive(tar_members(blocks, self._limits), place)
        if kind is Format.ZIP and blocks is packed and stream.seekable():
            members = zip_members(stream, self._limits)
            counted = ((path, self._expansion.counted(content)) for path, content in members)
            return self._archive(counted, place)
        if kind is Format.ZIP:
            raise NotMail("it is a zip archive in a pipe or compressed again: give the .zip itself")
        if among_others:
            return self._member(kind, blocks, place)
        return self._mail(kind, blocks, place)

    def _open(self, blocks: Blocks) -> tuple[Format, Blocks]:
        kind = identify(blocks.peek(HEAD_BYTES))
        if kind in COMPRESSED:
            blocks = Blocks(self._expansion.counted(decompress(blocks, kind)))
            kind = identify(blocks.peek(HEAD_BYTES))
        if kind in COMPRESSED:
            raise NotMail("it is compressed twice: unpack it once")
        return kind, blocks

    def _archive(self, members: Iterator[Member], archive: Place) -> Iterator[Item]:
        for entries, (path, content) in enumerate(members, 1):
            if entries > self._limits.entries:
                raise too_many_entries(self._limits)
            levels = [level for level in path.split("/") if level not in ("", ".", "..")]
            source = f"{archive.source}: {path}" if archive.source else path
            if not levels or (place := locate(levels, source)) is None:
                continue
            try:
                blocks = Blocks(content)
                if place.expects_message or blocks.peek(1):  # else the mbox of an empty folder
                    yield from self._member(*self._open(blocks), place)
            except (NotMail, Damaged) as error:
                # If the archive itself is damaged, its next member says so.
                yield Skipped(str(error), place.source)

    def _member(self, kind: Format, blocks: Blocks, place: Place) -> Iterator[Item]:
        if kind in ARCHIVES:
            raise NotMail("it is an archive inside an archive: unpack the outer one")
        if kind is Format.UNKNOWN and not place.expects_message:
            raise NotMail(NOT_A_MESSAGE)
        return self._mail(kind, blocks, place, in_container=True)

    def _mail(
        self, kind: Format, blocks: Blocks, place: Place, *, in_container: bool = False
    ) -> Iterator[Item]:
        if kind is Format.MBOX and not place.one_message:
            yield from read_mbox(blocks, place, self._limits)
        elif (data := blocks.rest(self._limits.message_bytes)) is not None:
            folder = place.folder
            if kind is Format.EMLX:
                data, folder = unwrap_emlx(data), None if deleted_in_apple_mail(data) else folder
            yield RawMessage(data, folder, place.source or "message 1")
        elif in_container:
            yield Skipped(oversize(self._limits), place.source)
        else:
            raise TooLarge(oversize(self._limits))
