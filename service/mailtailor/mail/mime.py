"""The texts and attachments of a message.

Libraries do all the decoding, but the parts are found here, in place. The MIME parser's own tree
copies the whole message at every level of forwarding, before any limit can be applied.
"""

import binascii
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fast_mail_parser import parse_email

from mailtailor.mail.headers import Fields, read_fields, read_filename, read_subject
from mailtailor.mail.unreadable import UnreadableError

MAX_HEAD_BYTES = 1 << 20
MAX_BOUNDARIES = 1000
MAX_READ_BYTES = 8 << 20  # of texts and the headers of parts; attachments are skipped unread

_BLANK_LINE = re.compile(rb"\n\r*+\n")
_STRAY_LINE = re.compile(rb"^(?![!-9;-~]++[ \t]*+:|[ \t])", re.MULTILINE)
_INK = re.compile(rb"\S")
_MEDIA_TYPE = re.compile(rb"[\w.+-]+/[\w.+-]+")
_BOUNDARY = re.compile(rb'boundary\s*=\s*(?:"([^"]+)"|([^\s;"]+))', re.IGNORECASE)
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t\r]*+(?:\n|\Z)")
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_PROSE_LINE = re.compile(rb"\n(?:[-_]|[^ \n]++ ++\S)")
_NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
# The parser would garble UTF-8 that claims to be ASCII, and drop all text in the last two.
_READ_AS_UTF8 = (b"utf-8", b"us-ascii", b"ascii", b"iso-2022-kr", b"hz-gb-2312")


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


class Contents:
    """Collects a message's texts and attachments, in order, until a budget is spent."""

    def __init__(self, message: Part, max_depth: int) -> None:
        self.texts: list[Text] = []
        self.attachments: list[Attachment] = []
        self._max_depth = max_depth
        self._boundaries_left = MAX_BOUNDARIES
        self._bytes_left = MAX_READ_BYTES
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
                self._visit_forwarded(part, depth + 1)

    def _visit_forwarded(self, part: Part, depth: int) -> None:
        fields, raw, start, end = part
        if _transfer_decoder(fields):
            raw = self._body(part)
            start, end = 0, len(raw)
        forwarded = self._split(raw, start, end)
        self.texts.append(Text(read_subject(forwarded.fields)))
        self._visit(forwarded, depth)

    def _children(self, part: Part) -> Iterator[Part]:
        fields, raw, start, end = part
        boundary = _BOUNDARY.search(fields[b"content-type"])
        if not boundary:
            return
        delimiter = b"\n--" + (boundary[1] or boundary[2]).rstrip()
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

    def _add_text(self, part: Part, is_html: bool) -> None:
        charset = _CHARSET.search(part.fields.get(b"content-type", b""))
        text = _decode(self._body(part), charset[1].lower() if charset else b"utf-8")
        self.texts.append(Text(text.replace("\r", "").removeprefix("\ufeff"), is_html))

    def _body(self, part: Part) -> bytes:
        body = part.raw[part.start : min(part.end, part.start + max(self._bytes_left, 0))]
        self._bytes_left -= len(body)
        decoder = _transfer_decoder(part.fields)
        return decoder(body) if decoder else body


def _transfer_decoder(fields: Fields) -> Callable[[bytes], bytes] | None:
    encoding = fields.get(b"content-transfer-encoding", b"").lower()
    if encoding.startswith(b"quoted-printable"):
        return binascii.a2b_qp
    return _from_base64 if encoding.startswith(b"base64") else None


def _from_base64(body: bytes) -> bytes:
    """Decode as much as there is, leaving out the footer that a mailing list may have added."""
    if footer := _PROSE_LINE.search(b"\n" + body):
        encoded = body[: footer.start()]
        if not encoded.strip():
            return body  # it was never encoded
        body = encoded
    digits = body.translate(None, _NOT_BASE64).partition(b"=")[0]
    whole = digits[:-1] if len(digits) % 4 == 1 else digits
    return binascii.a2b_base64(whole + b"==")


def _decode(body: bytes, charset: bytes) -> str:
    """Decode by the declared charset, under the names that mail programs use, or else as UTF-8."""
    if charset not in _READ_AS_UTF8:
        parsed = parse_email(b"Content-Type: text/plain; charset=%s\n\n%s" % (charset, body))
        if not parsed.warnings:
            return parsed.text_plain[0]
    return body.decode(errors="replace")
