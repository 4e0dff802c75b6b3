"""The id of a message. The recipe is in docs/stored-data.md.

Databases and clients hold ids, so the recipe has a decoding of its own that never changes, faults
included. What the recipient sees is read in `mime`, which is free to improve.
"""

import binascii
import hashlib
import re
from functools import lru_cache

from fast_mail_parser import parse_email

from mailtailor.mail.headers import Heading, parse_fields
from mailtailor.mail.parts import Part, Walk
from mailtailor.mail.transfer import NOT_BASE64, encoding_of

# Transport rewrites white space, and mbox puts `>` before some lines.
_UNSTABLE = b" \t\r\n\v\f>"
_PIECE_BYTES = 1 << 20

_MEDIA_TYPE = re.compile(rb"[\w.+-]+/[\w.+-]+")
_BOUNDARY = re.compile(rb'boundary\s*=\s*(?:"([^"]+)"|([^\s;"]+))', re.IGNORECASE)
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_PROSE_LINE = re.compile(rb"\n(?:[-_]|[^ \n]++ ++\S)")
_READ_AS_UTF8 = {b"utf-8", b"us-ascii", b"ascii", b"iso-2022-kr", b"hz-gb-2312"}
_EXTEND_ASCII = {*_READ_AS_UTF8, b"iso-8859-1", b"iso-8859-15", b"windows-1252"}  # a short cut


def message_id(message: Part, heading: Heading, max_depth: int) -> str:
    body = _Body(message, max_depth)
    pieces = [
        heading.sender_in_id.encode(),
        message.fields.get(b"date", b""),
        message.fields.get(b"message-id", b""),
        heading.subject_in_id.encode(),
        b"".join(body.texts),
        *body.attachments,
    ]
    stable = [piece.translate(None, _UNSTABLE)[:_PIECE_BYTES] for piece in pieces]
    return "m1-" + hashlib.sha256(b"\n".join(stable)).hexdigest()[:32]


class _Body(Walk):
    """The texts, and each attachment's type and name, in UTF-8."""

    def __init__(self, message: Part, max_depth: int) -> None:
        super().__init__(max_depth)
        self.texts: list[bytes] = []
        self.attachments: list[bytes] = []
        self._visit(message, depth=0)

    def _visit(self, part: Part, depth: int) -> None:
        if depth > self._max_depth:
            raise self._too_deep()
        media_type, charset, boundary = _content_type(part.fields.get(b"content-type", b""))
        attached = part.fields.get(b"content-disposition", b"").lower().startswith(b"attachment")

        if media_type in (b"text/plain", b"text/html") and not attached:
            self.texts.append(_in_utf8(self._body(part), charset))
        elif media_type.startswith(b"multipart/"):
            children = list(self._children(part, boundary)) if boundary else []
            for child in children:
                self._visit(child, depth + 1)
            if not children:
                self.texts.append(_in_utf8(self._body(part), charset))
        else:
            named = parse_fields(part.fields, b"content-type", b"content-disposition").attachments
            self.attachments += media_type, named[0].filename.encode() if named else b""
            if media_type == b"message/rfc822":
                self._visit_forwarded(part, depth + 1)

    def _visit_forwarded(self, part: Part, depth: int) -> None:
        fields, raw, start, end = part
        if encoding_of(fields):
            raw = self._body(part)
            start, end = 0, len(raw)
        forwarded = self._split(raw, start, end)
        self.texts.append(parse_fields(forwarded.fields, b"subject").subject.encode())
        self._visit(forwarded, depth)

    def _body(self, part: Part) -> bytes:
        body = self._take_body(part)
        if encoding := encoding_of(part.fields):
            return _first_base64_chunk(body) if encoding == "base64" else binascii.a2b_qp(body)
        return body


@lru_cache(maxsize=256)
def _content_type(value: bytes) -> tuple[bytes, bytes, bytes]:
    media_type, charset = _MEDIA_TYPE.match(value), _CHARSET.search(value)
    boundary = _BOUNDARY.search(value)
    return (
        media_type[0].lower() if media_type else b"text/plain",
        charset[1].lower() if charset else b"utf-8",
        boundary[1] or boundary[2] if boundary else b"",
    )


def _first_base64_chunk(body: bytes) -> bytes:
    if footer := _PROSE_LINE.search(b"\n" + body):
        encoded = body[: footer.start()]
        if not encoded.strip():
            return body
        body = encoded
    digits = body.translate(None, NOT_BASE64).partition(b"=")[0]
    whole = digits[:-1] if len(digits) % 4 == 1 else digits
    return binascii.a2b_base64(whole + b"==")


def _in_utf8(body: bytes, charset: bytes) -> bytes:
    if charset in _EXTEND_ASCII and body.isascii():
        return body
    return _decode(body, charset).lstrip("\r").removeprefix("\ufeff").encode()


def _decode(body: bytes, charset: bytes) -> str:
    if charset not in _READ_AS_UTF8:
        parsed = parse_email(b"Content-Type: text/plain; charset=%s\n\n%s" % (charset, body))
        if not parsed.warnings:
            return parsed.text_plain[0]
    return body.decode(errors="replace")
