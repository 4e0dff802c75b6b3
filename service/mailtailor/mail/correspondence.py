"""What a header says about who wrote to whom, and in answer to what. None of it is a feature."""

import re
from collections.abc import Collection

from mailtailor.mail.preamble import header_start

MAX_CITED = 32  # the last of a long thread's references
MAX_RECIPIENTS = 10_000
MAX_ID_LENGTH = 254

_BLANK_LINE = re.compile(rb"\n\r*+\n")
_MESSAGE_ID = re.compile(r"<([^<>\s]++)>")
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|\((?:[^()\\]|\\.)*+\)?')
_USUAL_MAILBOX = re.compile(r'[^@"(<]*+(?:"[^@"\\]*+" ?)?<([^\s<>]++)>')
_BETWEEN_ADDRESSES = re.compile(r"[ \t,;:<>()]+")
_AUTHSERV_ID = re.compile(r'(?:\([^()]*+\)|\s)*+"?([^\s;("]*+)')
_FAILURE = r"dmarc(?:/1)?\s*+=\s*+(?:fail|quarantine|reject)\b"
_FAILURE_ANYWHERE = re.compile(_FAILURE.encode())
_DMARC_FAILURE = re.compile(r";(?:\([^();]*+\)|\s)*+" + _FAILURE)
_AUTOMATIC = re.compile(
    rb"\n(?:auto-submitted[ \t]*+:\s*+(?!no\b)|x-auto(?:reply|respond)[ \t]*+:"
    rb"|precedence[ \t]*+:\s*+(?:auto[_-]reply|bulk|junk)|return-path[ \t]*+:\s*+<>"
    rb"|content-type[ \t]*+:\s*+multipart/report)"
)


def _fields(names: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"\n(?:%s)[ \t]*+:(.*+(?:\n[ \t].*+)*+)" % names)


_FROM = _fields(b"from")
_RECIPIENTS = _fields(b"to|cc|bcc")
_DELIVERED_TO = _fields(b"delivered-to|x-original-to")
_OWN_ID = _fields(b"message-id")
_OWN_ID_IN_ANY_CASE = re.compile(_OWN_ID.pattern, re.IGNORECASE)
_REFERENCES = _fields(b"references")
_IN_REPLY_TO = _fields(b"in-reply-to")
_RESULTS = _fields(b"authentication-results")


def head_of(raw: bytes) -> bytes:
    """The header block in lower case, with a line feed before every field, as all here take it."""
    return b"\n" + without_body(raw).lower()


def without_body(raw: bytes) -> bytes:
    start = header_start(raw)
    blank = _BLANK_LINE.search(raw, start)
    return raw[start : blank.start() if blank else None]


def message_id(raw: bytes) -> str:
    """For people to read and search: in its own letter case, without brackets, or else empty."""
    value = next(iter(_values(_OWN_ID_IN_ANY_CASE, b"\n" + without_body(raw))), "")
    bare = next(iter(_ids([value])), value.strip())[:MAX_ID_LENGTH]
    return "".join(filter(str.isprintable, bare))


def recipients(head: bytes) -> list[str]:
    return _addresses(_values(_RECIPIENTS, head))[:MAX_RECIPIENTS]


def delivered_to(head: bytes) -> list[str]:
    return _addresses(_values(_DELIVERED_TO, head))


def own_id(head: bytes) -> str | None:
    return next(iter(_ids(_values(_OWN_ID, head))), None)


def cited_ids(head: bytes) -> list[str]:
    """The Message-IDs of what it answers."""
    if b"\nreferences" not in head and b"\nin-reply-to" not in head:
        return []
    return _ids(_values(_REFERENCES, head) + _values(_IN_REPLY_TO, head))[-MAX_CITED:]


def is_automatic(head: bytes) -> bool:
    """An absence notice, a read receipt, a bounce or the like (RFC 3834)."""
    return _AUTOMATIC.search(head) is not None


def is_only_from(head: bytes, address: str) -> bool:
    """Whether From holds just this address, and as an address: DMARC judges nothing else."""
    values = _values(_FROM, head)
    if len(values) != 1:
        return False
    usual = _USUAL_MAILBOX.fullmatch(values[0])
    return usual[1] == address if usual else set(_addresses(values)) == {address}


def failed_dmarc(head: bytes, authserv_ids: Collection[str]) -> bool:
    """Whether one of these hosts reports a failure (RFC 8601).

    A pass is never read, so a sender who writes one in the host's name gains nothing. Nor is the
    field parsed as a whole: it quotes the sender, who could make it malformed.
    """
    if not authserv_ids or not _FAILURE_ANYWHERE.search(head):
        return False
    return any(
        (host := _AUTHSERV_ID.match(value))
        and host[1] in authserv_ids
        and _DMARC_FAILURE.search(value)
        for value in _values(_RESULTS, head)
    )


def _values(fields: re.Pattern[bytes], head: bytes) -> list[str]:
    return [v.translate(None, b"\r\n").decode(errors="replace") for v in fields.findall(head)]


def _addresses(values: list[str]) -> list[str]:
    bare = " ".join([_QUOTED_OR_COMMENT.sub(" ", value) for value in values]).lower()
    return [w for w in _BETWEEN_ADDRESSES.split(bare) if "@" in w and not w.startswith("=?")]


def _ids(values: list[str]) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(values))
