"""Finding near copies of a message through an index, by MinHash."""

import struct
import zlib

import numpy as np

from mailtailor.features.document import Bag

BANDS = 4
NEAR = 0.8  # the Jaccard similarity of features from which two messages are near copies

# Fingerprints are stored, so none of these numbers may change. Each odd multiplier is one
# ordering of all hashes, and a band is the first hash of a bag in three orderings.
_MULTIPLIERS = np.array(
    [
        [0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D],
        [0x27D4EB2F, 0x165667B1, 0xCC9E2D51],
        [0x1B873593, 0x7FEB352D, 0x846CA68B],
        [0xED5AD4BB, 0xAC4C1B51, 0x31848BAB],
    ],
    np.uint32,
).reshape(-1, 1)
_SALT = np.uint32(0x5BD1E995)  # or the svmlight id 0 would come first in every ordering
_BAND = struct.Struct("12s" * BANDS)


def fingerprint(bag: Bag) -> tuple[int, int, int, int]:
    """Signed 32-bit bands. Bags of similarity J agree in each with a probability of about J³."""
    orderings = _MULTIPLIERS * (bag.features.astype(np.uint32) ^ _SALT)
    firsts = np.minimum.reduce(orderings, axis=1, initial=0xFFFFFFFF).astype("<u4", copy=False)
    a, b, c, d = [zlib.crc32(band) - (1 << 31) for band in _BAND.unpack(firsts.tobytes())]
    return a, b, c, d
