"""Rows of `label id:count ...`, the form in which research data sets come."""

import hashlib
import re
from collections.abc import Iterable, Iterator

import numpy as np

from mailtailor.features.document import HASH_BITS, MAX_COUNT, Bag, Document
from mailtailor.mail.label import Label
from mailtailor.mail.svmlight import MAX_ROW_BYTES, NUMBER, ROW_START, numbered_rows
from mailtailor.mail.unreadable import Unreadable, UnreadableError

FEATURE_VERSION = 1

_LABELS: dict[float, Label | None] = {1: "spam", -1: "ham", 0: None}
_BAD_PAIR = re.compile(rb" (?!\d++:\+?%s )\S+" % NUMBER)
_MAIL_START = re.compile(rb"From |[A-Za-z][\w-]*+:")


def read_rows(
    lines: Iterable[bytes], most_features: int | None = None
) -> Iterator[Document | Unreadable]:
    """One result for each line that is not blank or a comment."""
    for number, row in numbered_rows(lines):
        try:
            yield _read_row(row, most_features)
        except UnreadableError as error:
            yield Unreadable(f"line {number}: {error}")


def _read_row(row: bytes, most_features: int | None) -> Document:
    if len(row) > MAX_ROW_BYTES:
        raise UnreadableError(f"the row is longer than {MAX_ROW_BYTES >> 20} MiB")
    start = ROW_START.match(row)
    if not start and _MAIL_START.match(row):
        raise UnreadableError("this looks like mail; send it as message/rfc822 or application/mbox")
    if not start or float(start[1]) not in _LABELS:
        raise UnreadableError(f"the label must be +1, -1 or 0, not {_first_item(row)}")
    bag = _read_pairs(row[start.end() :])
    if most_features and len(bag.features) > most_features:
        raise UnreadableError(f"the row has more than the limit of {most_features:,} features")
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
