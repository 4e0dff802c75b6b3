"""Addresses and Message-IDs as they are stored and compared. No digest here may ever change."""

import hashlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable

from mailtailor.accounts.names import fold

SIZE = 8  # bytes; with 32 bits, a spammer could search for an address that collides


def of_address(address: str) -> bytes:
    return of_text(fold(address))


def of_text(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=SIZE).digest()


def pack(digests: Iterable[bytes]) -> bytes:
    return b"".join(sorted(set(digests)))


def unpack(packed: bytes) -> list[bytes]:
    return [packed[start : start + SIZE] for start in range(0, len(packed), SIZE)]


class DigestSet:
    """A tenth of a set's size in memory, where hundreds of users keep thousands each."""

    def __init__(self, digests: Iterable[bytes] = ()) -> None:
        self._sorted = array("Q", sorted(map(int.from_bytes, digests)))

    def __len__(self) -> int:
        return len(self._sorted)

    def __contains__(self, digest: bytes) -> bool:
        place = bisect_left(self._sorted, number := int.from_bytes(digest))
        return place < len(self._sorted) and self._sorted[place] == number
