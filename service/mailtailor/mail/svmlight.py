"""Finding the rows of an svmlight file, which users may send where mail is expected."""

import codecs
import re
from collections.abc import Iterable, Iterator

NUMBER = rb"(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?"
ROW_START = re.compile(rb"([-+]?%s)(?:\s++qid:\d++)?(?:\s++|\Z)" % NUMBER)
_FIRST_PAIR = re.compile(rb"\d+:[-+.\d]")


def looks_like_svmlight(head: bytes) -> bool:
    """Whether the first row with more than a label, in a file's first bytes, has an `id:count`."""
    for _, row in numbered_rows(head.splitlines()):
        start = ROW_START.match(row)
        if not start or start.end() < len(row):
            return bool(start and _FIRST_PAIR.match(row, start.end()))
    return False


def numbered_rows(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(lines, start=1):
        if row := line.removeprefix(codecs.BOM_UTF8).partition(b"#")[0].strip():
            yield number, row
