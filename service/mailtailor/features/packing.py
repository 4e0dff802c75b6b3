"""A bag as it is stored. Released databases hold this format, so it must stay readable.

Little-endian: the format's number (1 byte) and the number of features (4), then every hash (4
each), every count (1 each) and the namespaces (1 each). Features are sorted, so the many of
namespace 0 come first, and theirs is left out.
"""

import struct

import numpy as np

from mailtailor.features.document import HASH_BITS, Bag

_FORMAT = 1
_HEADER = struct.Struct("<BI")


def pack(bag: Bag) -> bytes:
    features = bag.features.astype("<i8", copy=False)
    return b"".join(
        (
            _HEADER.pack(_FORMAT, len(features)),
            features.astype("<u4").tobytes(),
            bag.counts.tobytes(),
            features.tobytes()[HASH_BITS // 8 :: 8].lstrip(b"\0"),
        )
    )


def unpack(blob: bytes) -> Bag:
    """The bag that was packed. Its counts are a read-only view of `blob`."""
    version, size = _HEADER.unpack_from(blob)
    if version != _FORMAT:
        raise ValueError(f"features are stored in format {version}; upgrade mailtailor to read it")
    counts_at = _HEADER.size + 4 * size
    features = np.frombuffer(blob, "<u4", size, _HEADER.size).astype("<i8")
    namespaces = np.frombuffer(blob[counts_at + size :], np.uint8)
    features.view(np.uint8)[8 * (size - len(namespaces)) + HASH_BITS // 8 :: 8] = namespaces
    return Bag(features, np.frombuffer(blob, np.uint8, size, counts_at))
