"""Words and names to bags of features. No hash here may ever change: stored rows hold them.

There is no Python object per word: numpy finds, hashes and counts those of many messages at once.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import FEATURE_BITS, HASH_BITS, MAX_COUNT, Bag, Namespace

WORD_BYTES = 32  # a longer word is known by its beginning

_MULTIPLIERS = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64
)
# Row n keeps the first n bytes of a word.
_MASKS = (np.tri(WORD_BYTES + 1, WORD_BYTES, -1, np.uint8) * np.uint8(255)).view("<u8")
_FIRST_MASKS = _MASKS[:, 0].copy()
_LANE_BYTES = 8
_WINDOW = np.dtype(f"V{WORD_BYTES}")
_FEW_WORDS = 2000  # with fewer, the number of calls to numpy counts more than their work


class Terms(NamedTuple):
    """What one message has to be hashed."""

    passages: list[tuple[Namespace, bytes]]  # as `words.tokenize` gives them: a feature per word
    names: list[tuple[Namespace, str]]  # hosts, addresses and the like: a feature each


def bags_of(messages: Sequence[Terms]) -> list[Bag]:
    # A key is a feature with its message's number above it, so one sort orders all the bags.
    passages, passage_keys, name_keys, offsets, offset = [], [], [], [0], 0
    for number, terms in enumerate(messages):
        owner = number << FEATURE_BITS
        for namespace, passage in terms.passages:
            passages.append(passage)
            passage_keys.append(owner | namespace << HASH_BITS)
            offsets.append(offset := offset + len(passage) + 1)
        for namespace, name in terms.names:
            name_keys.append(owner | _name_feature(namespace, name))

    starts, hashes = hash_words(b"\0".join(passages))
    firsts = starts.searchsorted(offsets)
    hashes |= np.array(passage_keys, np.int64).repeat(firsts[1:] - firsts[:-1])
    keys = np.concatenate((hashes, np.array(name_keys, np.int64)))
    keys.sort()
    keys, lengths = runs(keys)
    counts = np.minimum(lengths, MAX_COUNT).astype(np.uint8)
    if len(messages) == 1:
        return [Bag(keys, counts)]

    bounds = keys.searchsorted(np.arange(len(messages) + 1) << FEATURE_BITS).tolist()
    features = keys & ((1 << FEATURE_BITS) - 1)
    return [Bag(features[start:end], counts[start:end]) for start, end in pairwise(bounds)]


def named_features(terms: Terms) -> Iterator[tuple[int, Namespace, str]]:
    """Each feature of a message, with its namespace and the word or name that gave it."""
    for namespace, passage in terms.passages:
        words = filter(None, passage.split(b"\0"))
        for word, hashed in zip(words, hash_words(passage)[1].tolist(), strict=True):
            known_by = word[:WORD_BYTES].decode(errors="ignore")
            yield namespace << HASH_BITS | hashed, namespace, known_by
    for namespace, name in terms.names:
        yield _name_feature(namespace, name), namespace, name


def word_features(passage: bytes) -> NDArray[np.int64]:
    """The feature of each word, in order, in `Namespace.WORD`."""
    return hash_words(passage)[1]


def _name_feature(namespace: Namespace, name: str) -> int:
    return namespace << HASH_BITS | zlib.crc32(name.encode())


def hash_words(text: bytes) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Where each run of non-zero bytes starts, and its 32-bit hash."""
    padded = b"".join((b"\0", text, bytes(WORD_BYTES)))
    in_word = np.frombuffer(padded, np.uint8) != 0
    edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
    starts, ends = edges[::2], edges[1::2]
    lengths = ends - starts
    if len(starts) < _FEW_WORDS:
        sums = _sums(padded, starts, lengths)
    else:  # lanes of zeros add nothing to a hash, and most words end within the first
        lanes = np.ndarray(len(text) + 1, "<u8", padded, offset=1, strides=(1,))[starts]
        lanes &= _FIRST_MASKS.take(lengths, mode="clip")
        sums = _mixed(lanes) * _MULTIPLIERS[0]
        long = (lengths > _LANE_BYTES).nonzero()[0]
        sums[long] = _sums(padded, starts[long], lengths[long])
    return starts, (sums >> HASH_BITS).view(np.int64)


def _sums(padded: bytes, starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> NDArray[np.uint64]:
    windows = np.ndarray(len(padded) - WORD_BYTES, _WINDOW, padded, offset=1, strides=(1,))
    lanes = windows[starts].view(_MASKS.dtype).reshape(-1, len(_MULTIPLIERS))
    lanes &= _MASKS.take(lengths, axis=0, mode="clip")
    return _mixed(lanes) @ _MULTIPLIERS


def _mixed(lanes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    lanes ^= lanes >> 32  # or a lane's last bytes would reach only the hash's top bits
    return lanes


def runs(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """`np.unique` with counts, for keys that are sorted, and at half its fixed cost."""
    is_edge = np.empty(len(keys) + 1, bool)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    return keys[edges[:-1]], edges[1:] - edges[:-1]
