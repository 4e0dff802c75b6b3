"""A header block, of which only an allow-list of fields is ever read.

Whatever servers and other filters add on the way can therefore change neither id nor features.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from fast_mail_parser import PyMailMetadata, parse_email

Fields = dict[bytes, bytes]

MAX_FIELD_BYTES = 2048

_ALLOWED_FIELD = re.compile(
    rb"\n(?=[cdflmrs])(content-(?:type|transfer-encoding|disposition)"
    rb"|date|from|list-id|message-id|reply-to|subject)[ \t]*:(.*(?:\n[ \t].*)*)",
    re.IGNORECASE,
)
_SPAM_TAG = re.compile(
    r"(?:\*{2,9}|[\[{]) ?(?:(?:possible|probable|suspected) )?spam\b[-+:?!=%()\d. ]{0,20}"
    r"(?:\*{2,9}|[\]}])",
    re.IGNORECASE,
)
_HUGE_NUMBER = re.compile(r"[0-9]{5}")  # the parser would count up to such a year
_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]++@[\w.-]+")


@dataclass(slots=True)
class Heading:
    """What the header of a message says, decoded."""

    sender: str
    sender_name: str
    subject: str
    date: datetime | None
    reply_to: str
    list_id: str


def read_fields(head: bytes) -> Fields:
    """The first value of each allowed field, unfolded, by its name in lower case."""
    found = _ALLOWED_FIELD.findall(b"\n" + head)
    return {
        name.lower(): value.translate(None, b"\r\n").strip()[:MAX_FIELD_BYTES]
        for name, value in reversed(found)
    }


def read_heading(fields: Fields) -> Heading:
    parsed = _parse(fields, b"from", b"subject", b"date")
    if mailbox := parsed.from_:
        sender, name = mailbox.address.lower(), mailbox.display_name or ""
    else:
        written = parsed.headers["from"][0]
        sender, name = _address_in(written), _ADDRESS.sub("", written)
    list_id = fields.get(b"list-id", b"").decode(errors="replace")
    return Heading(
        sender=sender,
        sender_name=name,
        subject=" ".join(_SPAM_TAG.sub(" ", " ".join(parsed.subject.split())).split()),
        date=_date(parsed),
        reply_to=_address_in(fields.get(b"reply-to", b"").decode(errors="replace")),
        list_id=list_id.rpartition("<")[2].rstrip(">").lower(),
    )


def read_subject(fields: Fields) -> str:
    return _parse(fields, b"subject").subject


def read_filename(fields: Fields) -> str:
    attachments = _parse(fields, b"content-type", b"content-disposition").attachments
    return attachments[0].filename if attachments else ""


def _parse(fields: Fields, *names: bytes) -> PyMailMetadata:
    head = b"".join([b"%s: %s\n" % (name, fields.get(name, b"")) for name in names])
    return parse_email(head + b"\n", mode="metadata")


def _date(parsed: PyMailMetadata) -> datetime | None:
    try:
        return None if _HUGE_NUMBER.search(parsed.date) else parsed.date_parsed
    except (ValueError, OverflowError):  # a year that Python doesn't have
        return None


def _address_in(text: str) -> str:
    found = _ADDRESS.findall(text)
    return found[-1].lower() if found else ""
