"""Finding the rows of an svmlight file, which users may send where mail is expected."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import IO

MAX_ROW_BYTES = 4 << 20
NUMBER = rb"(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?"
ROW_START = re.compile(rb"([-+]?%s)(?:\s++qid:\d++)?(?:\s++|\Z)" % NUMBER)

_FIRST_PAIR = re.compile(rb"\d+:[-+.\d]")
_PAIR_BUT_NO_TIME = re.compile(rb"\s(?!\d\d?:[0-5]\d(?!\S))\d++:[-+]?%s(?!\S)" % NUMBER)
_SUFFIX = re.compile(r"\.(?:svm|svmlight|libsvm)(?:\.(?:gz|bz2|xz))?$", re.IGNORECASE)
_BLOCK_BYTES = 1 << 20


def may_be_svmlight(head: bytes) -> bool:
    """Whether the first row with more than a label, in a file's first bytes, has an `id:count`."""
    for _, row in numbered_rows(head.splitlines()):
        start = ROW_START.match(row)
        if not start or start.end() < len(row):
            return bool(start and _FIRST_PAIR.match(row, start.end()))
    return False


def looks_like_svmlight(head: bytes, name: str = "") -> bool:
    """Whether it may be, and the file's name or a row says more than a timetable's `1 12:30`."""
    rows = (row for _, row in numbered_rows(head.splitlines()) if may_be_svmlight(row))
    return may_be_svmlight(head) and (
        _SUFFIX.search(name) is not None
        or any(row.startswith((b"+", b"-")) or _PAIR_BUT_NO_TIME.search(row) for row in rows)
    )


def lines_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Ended by LF, CRLF or CR. Of an overlong line, only enough for the reader to refuse it."""
    last = b""
    while block := stream.read(_BLOCK_BYTES):
        *lines, last = (last + block).splitlines(keepends=True)
        yield from lines
        if len(last) > 2 * MAX_ROW_BYTES:
            last = last[: 2 * MAX_ROW_BYTES] + last[-1:]
    if last:
        yield last


def numbered_rows(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(lines, start=1):
        if row := line.removeprefix(codecs.BOM_UTF8).partition(b"#")[0].strip():
            yield number, row
