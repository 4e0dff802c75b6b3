"""Rows of `label id:count ...`, the form in which research data sets come."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Iterator

import numpy as np

from mailtailor.mail.document import (
    HASH_BITS,
    MAX_COUNT,
    Bag,
    Document,
    Label,
    Unreadable,
    UnreadableError,
)

FEATURE_VERSION = 1
MAX_ROW_BYTES = 4 << 20

_LABELS: dict[float, Label | None] = {1: "spam", -1: "ham", 0: None}
_NUMBER = rb"(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?"
_ROW_START = re.compile(rb"([-+]?%s)(?:\s++qid:\d++)?(?:\s++|\Z)" % _NUMBER)
_BAD_PAIR = re.compile(rb" (?!\d++:\+?%s )\S+" % _NUMBER)
_FIRST_PAIR = re.compile(rb"\d+:[-+.\d]")
_MAIL_START = re.compile(rb"From |[A-Za-z][\w-]*+:")


def read_rows(lines: Iterable[bytes]) -> Iterator[Document | Unreadable]:
    """One result for each line that is not blank or a comment."""
    for number, row in _rows(lines):
        try:
            yield _read_row(row)
        except UnreadableError as error:
            yield Unreadable(f"line {number}: {error}")


def looks_like_svmlight(head: bytes) -> bool:
    """Whether the first row with more than a label, in a file's first bytes, has an `id:count`."""
    for _, row in _rows(head.splitlines()):
        start = _ROW_START.match(row)
        if not start or start.end() < len(row):
            return bool(start and _FIRST_PAIR.match(row, start.end()))
    return False


def _rows(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(lines, start=1):
        if row := line.removeprefix(codecs.BOM_UTF8).partition(b"#")[0].strip():
            yield number, row


def _read_row(row: bytes) -> Document:
    if len(row) > MAX_ROW_BYTES:
        raise UnreadableError(f"the row is longer than {MAX_ROW_BYTES >> 20} MiB")
    start = _ROW_START.match(row)
    if not start and _MAIL_START.match(row):
        raise UnreadableError("this looks like mail; send it as message/rfc822 or application/mbox")
    if not start or float(start[1]) not in _LABELS:
        raise UnreadableError(f"the label must be +1, -1 or 0, not {_first_item(row)}")
    bag = _read_pairs(row[start.end() :])
    digest = hashlib.sha256(bag.features.astype("<u4").tobytes() + bag.counts.tobytes())
    label = _LABELS[float(start[1])]
    return Document(f"s1-{digest.hexdigest()[:32]}", bag, FEATURE_VERSION, label=label)


def _read_pairs(pairs: bytes) -> Bag:
    if bad := _BAD_PAIR.search(b" %s " % b" ".join(pairs.split())):
        raise UnreadableError(f"expected id:count, neither negative, not {_first_item(bad[0])}")
    numbers = np.array(pairs.replace(b":", b" ").split(), np.float64)
    ids, counts = numbers[::2], numbers[1::2]
    if ids.max(initial=0) >= 1 << HASH_BITS:
        raise UnreadableError(f"ids must be below {1 << HASH_BITS}")
    present = counts > 0
    features, places = np.unique(ids[present].astype(np.int64), return_inverse=True)
    totals = np.ceil(np.bincount(places, counts[present]))
    return Bag(features, np.minimum(totals, MAX_COUNT).astype(np.uint8))


def _first_item(text: bytes) -> str:
    return ascii(text[:40].split()[0].decode(errors="replace"))
