"""The texts and attachments of a message.

Libraries do all the decoding, but the parts are found here, in place. The MIME parser's own tree
copies the whole message at every level of forwarding, before any limit can be applied.
"""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from fast_mail_parser import parse_email

from mailtailor.mail.document import UnreadableError
from mailtailor.mail.headers import MAX_HEAD_BYTES, Fields, read_fields, read_filename, read_heading

MAX_PARTS = 1000
MAX_DECODED_BYTES = 8 << 20

_BLANK_LINE = re.compile(rb"\n\r?\n")
_STRAY_LINE = re.compile(rb"^(?![!-9;-~]++[ \t]*+:|[ \t])", re.MULTILINE)
_INK = re.compile(rb"\S")
_MEDIA_TYPE = re.compile(rb"[\w.+-]+/[\w.+-]+")
_BOUNDARY = re.compile(rb'boundary\s*=\s*(?:"([^"]+)"|([^\s;"]+))', re.IGNORECASE)
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t\r]*+(?:\n|\Z)")
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_BASE64_LINES = re.compile(rb"(?:\s*+[A-Za-z0-9+/]++(?:=++|(?=[ \t\r]*+(?:\n|\Z))))*+")


class Text(NamedTuple):
    content: str
    is_html: bool = False


class Attachment(NamedTuple):
    media_type: str
    filename: str


class Part(NamedTuple):
    """A message or a part of one, whose body is `raw[start:end]`."""

    fields: Fields
    raw: bytes
    start: int
    end: int


def split_part(raw: bytes, start: int, end: int) -> Part:
    if raw.startswith((b"\n", b"\r\n"), start, end):
        return Part({}, raw, start, end)
    blank = _BLANK_LINE.search(raw, start, end)
    body = blank.end() if blank else end
    head = raw[start : min(body, start + MAX_HEAD_BYTES)]
    # With nothing after it, the header may hold a body that lacks its blank line.
    if not _INK.search(raw, body, end) and (stray := _STRAY_LINE.search(head)):
        head, body = head[: stray.start()], start + stray.start()
    return Part(read_fields(head), raw, body, end)


class Contents:
    """Collects a message's texts and attachments, in order, until a budget is spent."""

    def __init__(self, message: Part, max_depth: int) -> None:
        self.texts: list[Text] = []
        self.attachments: list[Attachment] = []
        self._max_depth = max_depth
        self._parts_left = MAX_PARTS
        self._bytes_left = MAX_DECODED_BYTES
        self._visit(message, depth=0)

    def _visit(self, part: Part, depth: int) -> None:
        if depth > self._max_depth:
            raise UnreadableError(f"MIME parts are nested more than {self._max_depth} deep")
        declared = _MEDIA_TYPE.match(part.fields.get(b"content-type", b""))
        media_type = declared[0].decode().lower() if declared else "text/plain"
        attached = part.fields.get(b"content-disposition", b"").lower().startswith(b"attachment")

        if media_type.startswith("multipart/"):
            children = list(self._children(part))
            for child in children:
                self._visit(child, depth + 1)
            if not children:  # no boundary line: the body is all there is to read
                self._add_text(part, is_html=False)
        elif media_type in ("text/plain", "text/html") and not attached:
            self._add_text(part, is_html=media_type == "text/html")
        else:
            self.attachments.append(Attachment(media_type, read_filename(part.fields)))
            if media_type == "message/rfc822":
                body = self._body(part)
                forwarded = split_part(body, 0, len(body))
                self.texts.append(Text(read_heading(forwarded.fields).subject))
                self._visit(forwarded, depth + 1)

    def _children(self, part: Part) -> Iterator[Part]:
        fields, raw, start, end = part
        boundary = _BOUNDARY.search(fields[b"content-type"])
        if not boundary:
            return
        delimiter = b"\n--" + (boundary[1] or boundary[2]).rstrip()
        opened, position = None, max(start - 1, 0)
        while self._parts_left and (found := raw.find(delimiter, position, end)) >= 0:
            self._parts_left -= 1
            position = found + len(delimiter)
            if line := _AFTER_BOUNDARY.match(raw, position, end):
                if opened is not None:
                    yield split_part(raw, opened, max(opened, found))
                if line[1]:
                    return
                opened = line.end()
        if opened is not None:  # no closing boundary
            yield split_part(raw, opened, end)

    def _add_text(self, part: Part, is_html: bool) -> None:
        charset = _CHARSET.search(part.fields.get(b"content-type", b""))
        text = _decode(self._body(part), charset[1].lower() if charset else b"utf-8")
        self.texts.append(Text(text.replace("\r", "").removeprefix("\ufeff"), is_html))

    def _body(self, part: Part) -> bytes:
        body = part.raw[part.start : min(part.end, part.start + self._bytes_left)]
        self._bytes_left -= len(body)
        encoding = part.fields.get(b"content-transfer-encoding", b"").lower()
        if encoding.startswith(b"quoted-printable"):
            return binascii.a2b_qp(body)
        if encoding.startswith(b"base64"):
            return _from_base64(body)
        return body


def _from_base64(body: bytes) -> bytes:
    """Decode the leading base64 lines, and leave out the footer that a list may have added."""
    lines = _BASE64_LINES.match(body)
    if not lines or not lines[0]:
        return body  # not base64 at all
    digits = lines[0].translate(None, b" \t\r\n\v\f=")
    whole = digits[:-1] if len(digits) % 4 == 1 else digits
    return binascii.a2b_base64(whole + b"==")


def _decode(body: bytes, charset: bytes) -> str:
    """Decode by the declared charset, under the names that mail programs use, or else as UTF-8."""
    if charset not in (b"utf-8", b"us-ascii"):
        parsed = parse_email(b"Content-Type: text/plain; charset=%s\n\n%s" % (charset, body))
        if not parsed.warnings:
            return parsed.text_plain[0]
    return body.decode(errors="replace")
