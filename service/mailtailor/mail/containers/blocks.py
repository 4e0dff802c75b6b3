"""Bytes that are read once, from front to back, a block at a time."""

import bz2
import lzma
import zlib
from collections.abc import Iterator
from typing import IO

from mailtailor.mail.containers.formats import Format
from mailtailor.mail.containers.items import MIB, ContainerLimits, Damaged, expands_too_far

BLOCK_BYTES = 256 * 1024
XZ_MEMORY = 128 * MIB  # xz -9 needs 65 MiB; a forged header can ask for 4 GiB


class Blocks:
    """An iterator over blocks, with a look ahead."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._ahead = b""

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        block, self._ahead = self._ahead, b""
        return block or next(self._blocks)

    def peek(self, size: int) -> bytes:
        while len(self._ahead) < size and (block := next(self._blocks, b"")):
            self._ahead += block
        return self._ahead[:size]

    def take(self, size: int) -> Iterator[bytes]:
        """The next `size` bytes, which must be there."""
        while size:
            block = next(self, b"")
            if not block:
                raise Damaged("the file is cut short")
            block, self._ahead = block[:size], block[size:]
            size -= len(block)
            yield block

    def rest(self, limit: int) -> bytes | None:
        """All that is left, or None if that is more than `limit` bytes."""
        blocks = []
        for block in self:
            limit -= len(block)
            if limit < 0:
                return None
            blocks.append(block)
        return b"".join(blocks)


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        yield block


class Expansion:
    """Counts what one file decompresses to, over all of its layers and members."""

    def __init__(self, limits: ContainerLimits) -> None:
        self._limits = limits
        self._bytes = 0

    def counted(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._bytes += len(block)
            if self._bytes > self._limits.expanded_bytes:
                raise expands_too_far(self._limits)
            yield block


def decompress(packed: Blocks, compression: Format) -> Iterator[bytes]:
    """Streams may follow one another, as `cat a.gz b.gz` and parallel compressors write them."""
    unpacker = _unpacker(compression)
    started = False
    try:
        for data in packed:
            while data := data if started else data.lstrip(b"\0"):
                started = True
                while block := unpacker.decompress(data, BLOCK_BYTES):
                    yield block
                    if unpacker.eof:
                        break
                    data = getattr(unpacker, "unconsumed_tail", b"")  # only zlib hands input back
                data = unpacker.unused_data
                if unpacker.eof:
                    unpacker, started = _unpacker(compression), False
    except (zlib.error, lzma.LZMAError, OSError) as error:
        raise Damaged(f"the {compression.value} data cannot be unpacked ({error})") from error
    if started:
        raise Damaged(f"the {compression.value} data is cut short")


def _unpacker(
    compression: Format,
) -> "zlib._Decompress | bz2.BZ2Decompressor | lzma.LZMADecompressor":
    # Not gzip.open and its kin: lzma.open takes no memory limit.
    if compression is Format.GZIP:
        return zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    if compression is Format.BZIP2:
        return bz2.BZ2Decompressor()
    return lzma.LZMADecompressor(memlimit=XZ_MEMORY)
