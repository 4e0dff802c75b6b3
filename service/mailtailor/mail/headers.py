"""A header block, of which only an allow-list of fields is ever read.

Whatever servers and other filters add on the way can therefore change neither id nor features.
"""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from fast_mail_parser import PyMailMetadata, parse_email

from mailtailor.mail.header_syntax import decode_words, without_comments

Fields = dict[bytes, bytes]

MAX_FIELD_BYTES = 2048

_ALLOWED_FIELD = re.compile(  # a branch that starts with a class is ruled out at one glance
    rb"\n([Cc](?i:ontent-(?:type|transfer-encoding|disposition))|[Dd](?i:ate)|[Ff](?i:rom)"
    rb"|[Ll](?i:ist-id)|[Mm](?i:essage-id)|[Rr](?i:eply-to)|[Ss](?i:ubject))"
    rb"[ \t]*+:(.*+(?:\n[ \t].*+)*+)"
)
_SPAM_TAG = re.compile(
    r"(?:\*{2,9}|[\[{]) ?(?:(?:possible|probable|suspected) )?spam\b[-+:?!=%()\d. ]{0,20}"
    r"(?:\*{2,9}|[\]}])",
    re.IGNORECASE,
)
_HUGE_NUMBER = re.compile(r"[0-9]{5}")  # the parser would count up to such a year
_OBSOLETE_SYNTAX = re.compile(r"^@[^:]*+:| ++(?=[@.])|(?<=[@.]) ++|^ ++| ++$")  # a route; spaces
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
    # As the parser alone reads them, which is what ids have always been made from.
    sender_in_id: str
    subject_in_id: str


def read_fields(head: bytes) -> Fields:
    """The first value of each allowed field, unfolded, by its name in lower case."""
    found = _ALLOWED_FIELD.findall(b"\n" + head)
    return {
        name.lower(): value.replace(b"\r", b"").replace(b"\n", b"").strip()[:MAX_FIELD_BYTES]
        for name, value in reversed(found)
    }


def read_heading(fields: Fields) -> Heading:
    written, written_subject = fields.get(b"from", b""), fields.get(b"subject", b"")
    head = b"from: %s\nsubject: %s\ndate: %s\n\n" % (
        written,
        written_subject,
        fields.get(b"date", b""),
    )
    parsed = parse_email(head, mode="metadata")
    sender_in_id, name = _mailbox(parsed)
    sender = sender_in_id
    if written.find(b"(") >= 0:  # on bytes, `in` takes twice as long
        bare = without_comments(written)
        if bare.strip() != sender.encode():
            address = _mailbox(parse_fields({b"from": bare}, b"from"))[0]
            sender = address if _ADDRESS.fullmatch(address.replace(" ", "")) else sender
    if written.find(b"=?") >= 0 and b"<" in written:
        name = decode_words(written.rpartition(b"<")[0]).strip('" ')
    subject = subject_in_id = _untagged(parsed.subject)
    if written_subject.find(b"=?") >= 0:
        subject = _untagged(decode_words(written_subject))
    reply_to, list_id = _plain(fields.get(b"reply-to")), _plain(fields.get(b"list-id"))
    return Heading(
        sender=_OBSOLETE_SYNTAX.sub("", sender) if " " in sender or ":" in sender else sender,
        sender_name=name,
        subject=subject,
        date=_date(parsed),
        reply_to=_address_in(reply_to) if reply_to else "",
        list_id=list_id.rpartition("<")[2].rstrip("> ").lower(),
        sender_in_id=sender_in_id,
        subject_in_id=subject_in_id,
    )


def unwrapped(heading: Heading, wrapper: Fields, original: Fields | None) -> Heading:
    """With what a filter left out of its wrapper's header, and without the tag that it added.

    The sender stays the wrapper's, which is the one that mail servers have checked.
    """
    if original is None:
        return heading
    lost = {name: original[name] for name in original.keys() & {b"reply-to", b"list-id"}}
    heading = read_heading(lost | wrapper)
    subject = _untagged(decode_words(original.get(b"subject", b"")))
    is_tagged = subject and heading.subject.endswith(subject)
    return replace(heading, subject=subject) if is_tagged else heading


def parse_fields(fields: Fields, *names: bytes) -> PyMailMetadata:
    head = b"".join([b"%s: %s\n" % (name, fields.get(name, b"")) for name in names])
    return parse_email(head + b"\n", mode="metadata")


def _mailbox(parsed: PyMailMetadata) -> tuple[str, str]:
    """The address and the name in From."""
    if mailbox := parsed.from_:
        return mailbox.address.lower(), mailbox.display_name or ""
    written = parsed.headers["from"][0]
    return _address_in(written), _ADDRESS.sub("", written)


def _plain(value: bytes | None) -> str:
    return without_comments(value).decode(errors="replace") if value else ""


def _untagged(subject: str) -> str:
    subject = " ".join(subject.split())
    return " ".join(_SPAM_TAG.sub(" ", subject).split()) if "pam" in subject.lower() else subject


def _date(parsed: PyMailMetadata) -> datetime | None:
    try:
        return None if _HUGE_NUMBER.search(parsed.date) else parsed.date_parsed
    except (ValueError, OverflowError):  # a year that Python doesn't have
        return None


def _address_in(text: str) -> str:
    found = _ADDRESS.findall(text)
    return found[-1].lower() if found else ""
