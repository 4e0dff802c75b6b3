"""Text that someone has pasted, as the message that they mean by it."""

import base64
import binascii
import re
from contextlib import suppress

from fast_mail_parser import ParseError

from mailtailor.mail.charsets import codec_of_html
from mailtailor.mail.framing import open_message
from mailtailor.mail.mime import Contents
from mailtailor.mail.parts import Part
from mailtailor.mail.preamble import header_start
from mailtailor.mail.transfer import encoding_of
from mailtailor.mail.unreadable import UnreadableError

_MARKUP = re.compile(rb"</[a-z][a-z0-9]*+\s*+>|<(?:!doctype|html|body|div|p|br|img)[\s/>]", re.I)
_BLANK_LINE = re.compile(rb"\n\r*+\n|\Z")
_VITAL_FIELD = re.compile(
    rb"^(?:from|subject|content-type|content-transfer-encoding):", re.I | re.M
)
# Nearly all other fields have a hyphen in their names, unlike "Warning:" and "https:".
_LINE_OF_TEXT = re.compile(
    rb"\n(?![ \t]|(?:\w++-[\w.-]++|to|b?cc|date|sent|sender|received|references|comments|keywords"
    rb"|importance|priority|precedence|sensitivity|organi[sz]ation|status|lines|autocrypt) *+:)",
    re.I,
)


def as_message(pasted: str, max_depth: int) -> bytes:
    """Text that doesn't start with headers is a body. A message's own source stays as it is."""
    raw = pasted.encode()
    try:
        open_message(raw)
    except UnreadableError:
        kind = b"html" if _MARKUP.search(raw) else b"plain"
        return b"Content-Type: text/%s; charset=utf-8\n\n%s" % (kind, raw)
    raw = _with_blank_line(raw)
    with suppress(UnreadableError, ParseError):  # whoever reads it next gives the reason
        for part, codec in reversed(_DecodedTexts(open_message(raw), max_depth).found):
            raw = raw[: part.start] + _encoded_again(part, codec) + raw[part.end :]
    return raw


def _with_blank_line(raw: bytes) -> bytes:
    """Before the first line that is no header field, unless one that matters comes after it."""
    start = header_start(raw)
    end = next(_BLANK_LINE.finditer(raw, start)).start()
    last = max((field.start() for field in _VITAL_FIELD.finditer(raw, start, end)), default=start)
    if (text := _LINE_OF_TEXT.search(raw, last, end)) and raw[text.end() : end].strip():
        return raw[: text.start()] + b"\n" + raw[text.start() :]
    return raw


class _DecodedTexts(Contents):
    """Finds the texts that go beyond ASCII: a program has decoded those to show them."""

    def __init__(self, message: Part, max_depth: int) -> None:
        self.found: list[tuple[Part, str | None]] = []
        super().__init__(message, max_depth)
        # Not those in a part that is encoded as a whole.
        self.found = [(part, codec) for part, codec in self.found if part.raw is message.raw]

    def _add_text(self, part: Part, codec: str | None, is_html: bool) -> None:
        if not (body := part.raw[part.start : part.end]).isascii():
            self.found.append((part, codec or (codec_of_html(body) if is_html else None)))


def _encoded_again(part: Part, codec: str | None) -> bytes:
    """As its header says, which also gives the message the id that it had."""
    text = part.raw[part.start : part.end].decode()
    try:
        body = text.encode(codec or "utf-8")
    except UnicodeEncodeError:
        body = text.encode("utf-8-sig")  # a byte-order mark overrules the header
    match encoding_of(part.fields):
        case "base64":
            return base64.encodebytes(body)
        case "quoted-printable":
            return binascii.b2a_qp(body)
    return body
