"""The files in a tar or zip archive, read in place."""

import io
import lzma
import re
import struct
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import IO

from mailtailor.mail.containers.blocks import Blocks, blocks_of
from mailtailor.mail.containers.items import (
    ContainerLimits,
    Damaged,
    NotMail,
    expands_too_far,
    too_many_entries,
)

Member = tuple[str, Iterator[bytes]]  # a path, and content to be read before the next member

_LONGEST_TAR_EXTENSION = 1024**2
_PAX_RECORD = re.compile(rb"^\d+ (path|size)=(.*)$", re.MULTILINE)
_ZIP_DIRECTORY_BYTES_PER_ENTRY = 256
_ZIP_UTF8 = 0x800
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    UnicodeError,
)


def tar_members(blocks: Blocks, limits: ContainerLimits) -> Iterator[Member]:
    # Not tarfile.open: it keeps every header, loads an extended header of any size, and takes a
    # corrupt header for the end of the archive, which would drop mail without a word.
    extended: dict[bytes, bytes] = {}
    for entries in count(1):
        header = b"".join(blocks.take(tarfile.BLOCKSIZE))
        if not header.strip(b"\0"):
            break
        if entries > 2 * limits.entries:  # each entry may come with an extended header
            raise too_many_entries(limits)
        try:
            info = tarfile.TarInfo.frombuf(header, "utf-8", "replace")
            size = int(extended.get(b"size", info.size))
        except (tarfile.HeaderError, ValueError) as error:
            raise Damaged("the tar archive has a corrupt header") from error
        is_extension = info.type in (tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE)
        if size < 0 or (is_extension and size > _LONGEST_TAR_EXTENSION):
            raise Damaged("the tar archive has a corrupt header")
        content = blocks.take(size)
        if info.type == tarfile.GNUTYPE_LONGNAME:
            extended[b"path"] = b"".join(content).rstrip(b"\0")
        elif info.type == tarfile.XHDTYPE:
            extended = dict(_PAX_RECORD.findall(b"".join(content)))
        elif info.type != tarfile.GNUTYPE_LONGLINK:
            path = extended.get(b"path", b"").decode(errors="replace") or info.name
            extended = {}
            if info.islnk() or info.issym():
                yield path, _link()
            else:
                yield path if info.isreg() else "", content
        _drain(content)
        _drain(blocks.take(-size % tarfile.BLOCKSIZE))
    if any(block.strip(b"\0") for block in blocks):
        raise Damaged("more data follows the end of the tar archive")


def _link() -> Iterator[bytes]:
    """Dovecot copies mail by hard link, and tar then stores only the first of the copies."""
    raise NotMail("it is a link: pack the mail with tar --hard-dereference, or unpack the archive")
    yield


def _drain(blocks: Iterator[bytes]) -> None:
    for _ in blocks:
        pass


def zip_members(stream: IO[bytes], limits: ContainerLimits) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(_GuardedZip(stream, limits))
    except _ZIP_ERRORS as error:
        raise Damaged(f"the zip archive is cut short or corrupt ({error})") from error
    with archive:
        entries = archive.infolist()
        if "[Content_Types].xml" in archive.NameToInfo:
            raise NotMail("it is an Office document, not mail: save the message as .eml")
        if sum(entry.file_size for entry in entries) > limits.expanded_bytes:
            raise expands_too_far(limits)
        for entry in entries:
            path = _path_of(entry)
            yield "" if path.endswith("/") else path, _unzip(archive, entry)


def _path_of(entry: zipfile.ZipInfo) -> str:
    path = entry.filename.replace("\\", "/")
    if not entry.flag_bits & _ZIP_UTF8:  # the zip of macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            return path.encode("cp437").decode()
    return path


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise NotMail("it is encrypted: unpack the archive with its password")
    # zipfile expands the other methods in one piece, however large that is.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotMail("it is not packed with zip's usual method, deflate: unpack the archive")
    try:
        with archive.open(entry) as member:
            yield from blocks_of(member)
    except _ZIP_ERRORS as error:
        raise NotMail(f"it is corrupt ({error})") from error


class _GuardedZip(io.BufferedIOBase):
    """Checks the size of a zip's directory, which zipfile loads in one read and without limit."""

    def __init__(self, stream: IO[bytes], limits: ContainerLimits) -> None:
        self._stream = stream
        self._limits = limits

    def read(self, size: int | None = -1) -> bytes:
        longest = max(self._limits.entries * _ZIP_DIRECTORY_BYTES_PER_ENTRY, 1024**2)
        if size is not None and size > longest:
            raise too_many_entries(self._limits)
        data = self._stream.read(-1 if size is None else size)
        if data.startswith(b"PK\x01\x02") and data.count(b"PK\x01\x02") > self._limits.entries:
            raise too_many_entries(self._limits)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET and not 0 <= offset <= sys.maxsize:
            raise zipfile.BadZipFile("an entry lies outside the file")
        return self._stream.seek(offset, whence)

    def seekable(self) -> bool:
        return True
