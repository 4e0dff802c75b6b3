"""Where the message starts in the bytes we were given, or why they hold none."""

import re

from mailtailor.mail.foreign import describe_foreign
from mailtailor.mail.parts import Part, split_part
from mailtailor.mail.preamble import header_start
from mailtailor.mail.svmlight import looks_like_svmlight
from mailtailor.mail.unreadable import UnreadableError

_FIELD = re.compile(rb"[!-9;-~]{1,200}+[ \t]*+:")
_INNER_LINE_FEED = re.compile(rb"\n[ \t\r\v\f]*+\S")
_ROUTING_FIELD = re.compile(rb"^(?:to|received|return-path|mime-version):", re.I | re.M)


def open_message(raw: bytes) -> Part:
    """Skip what may stand before the header, and find header and body."""
    start = header_start(raw)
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
    if description := describe_foreign(head):
        return f"it is {description}"
    if looks_like_svmlight(head):
        return "not mail but svmlight rows; send them as text/x-svmlight"
    return "not mail: it does not start with header lines such as From: or Subject:"
