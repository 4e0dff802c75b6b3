"""Where the message starts in the bytes we were given, or why they hold none."""

import re

from mailtailor.mail.document import UnreadableError
from mailtailor.mail.mime import Part, split_part
from mailtailor.mail.svmlight import looks_like_svmlight

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:>?From (?![ \t]*:)[^\r\n]*+\s*+)?")
_FIELD = re.compile(rb"[!-9;-~]{1,200}+[ \t]*+:")
_INNER_LINE_FEED = re.compile(rb"\n[ \t\r\v\f]*+\S")
_ROUTING_FIELD = re.compile(rb"^(?:to|received|return-path|mime-version):", re.I | re.M)

_OTHER_FORMATS = {
    b"%PDF-": "a PDF; send the message that it was attached to",
    b"\xd0\xcf\x11\xe0": "an Outlook .msg or other Office file; save the message as .eml",
    b"!BDN": "an Outlook .pst; convert it to mbox, for example with readpst",
    b"\x1f\x8b": "gzip data; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"\xff\xfe": "UTF-16 text; save it as UTF-8",
    b"\xfe\xff": "UTF-16 text; save it as UTF-8",
}


def open_message(raw: bytes) -> Part:
    """Skip a byte-order mark, blank lines and an mbox separator, and find header and body."""
    preamble = _PREAMBLE.match(raw)
    start = preamble.end() if preamble else 0
    if _FIELD.match(raw, start):
        if not _INNER_LINE_FEED.search(raw):  # lines that end in CR alone
            raw = raw.replace(b"\r", b"\n")
        message = split_part(raw, start, len(raw))
        if message.fields or _ROUTING_FIELD.search(raw[start : message.start]):
            return message
    raise UnreadableError(_why_not_mail(raw[start : start + 4096]))


def _why_not_mail(head: bytes) -> str:
    if not head:
        return "the message is empty"
    for signature, description in _OTHER_FORMATS.items():
        if head.startswith(signature):
            return f"not mail but {description}"
    if looks_like_svmlight(head):
        return "not mail but svmlight rows; send them as text/x-svmlight"
    return "not mail: it does not start with header lines such as From: or Subject:"
