"""Finding the parts of a message in place, within limits.

A library's tree copies the whole message at every level of forwarding, before any limit can apply.
Ids depend on where parts are found, so these rules and limits must not change.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mailtailor.mail.headers import Fields, read_fields
from mailtailor.mail.unreadable import UnreadableError

MAX_HEAD_BYTES = 1 << 20
MAX_BOUNDARIES = 1000
MAX_READ_BYTES = 8 << 20  # of texts and the headers of parts; attachments are skipped unread

_BLANK_LINE = re.compile(rb"\n\r*+\n")
_STRAY_LINE = re.compile(rb"^(?![!-9;-~]++[ \t]*+:|[ \t])", re.MULTILINE)
_INK = re.compile(rb"\S")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t\r]*+(?:\n|\Z)")


class Part(NamedTuple):
    """A message or a part of one, whose body is `raw[start:end]`."""

    fields: Fields
    raw: bytes
    start: int
    end: int


def split_part(raw: bytes, start: int, end: int) -> Part:
    if raw.startswith((b"\n", b"\r\n"), start, end):
        return Part({}, raw, raw.index(b"\n", start) + 1, end)
    blank = _BLANK_LINE.search(raw, start, end)
    body = blank.end() if blank else end
    if body - start > MAX_HEAD_BYTES:
        raise UnreadableError(f"a header is longer than {MAX_HEAD_BYTES >> 20} MiB")
    head = raw[start:body]
    # With nothing after it, the header may hold a body that lacks its blank line.
    if not _INK.search(raw, body, end) and (stray := _STRAY_LINE.search(head)):
        head, body = head[: stray.start()], start + stray.start()
    return Part(read_fields(head), raw, body, end)


class Walk:
    """One pass over a message's parts, which ends when its budget is spent."""

    def __init__(self, max_depth: int) -> None:
        self._max_depth = max_depth
        self._boundaries_left = MAX_BOUNDARIES
        self._bytes_left = MAX_READ_BYTES

    def _too_deep(self) -> UnreadableError:
        return UnreadableError(f"MIME parts are nested more than {self._max_depth} deep")

    def _children(self, part: Part, boundary: bytes) -> Iterator[Part]:
        _, raw, start, end = part
        delimiter = b"\n--" + boundary.rstrip()
        opened, position = None, max(start - 1, 0)
        while (found := raw.find(delimiter, position, end)) >= 0:
            if self._boundaries_left <= 0 or self._bytes_left <= 0:
                break
            self._boundaries_left -= 1
            position = found + len(delimiter)
            if line := _AFTER_BOUNDARY.match(raw, position, end):
                if opened is not None:
                    yield self._split(raw, opened, max(opened, found))
                if line[1]:
                    return
                opened = line.end()
        if opened is not None:  # no closing boundary, or no budget to look for it
            yield self._split(raw, opened, end)

    def _split(self, raw: bytes, start: int, end: int) -> Part:
        part = split_part(raw, start, end)
        self._bytes_left -= part.start - start
        return part

    def _take_body(self, part: Part) -> bytes:
        _, raw, start, end = part
        if end - start > self._bytes_left:
            end = start + max(self._bytes_left, 0)
        body = raw[start:end]
        self._bytes_left -= len(body)
        return body
