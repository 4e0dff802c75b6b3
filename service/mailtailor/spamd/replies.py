"""Replies, laid out as spamd's are: clients read them with scanf."""

import re

from mailtailor.spamd import envelope
from mailtailor.spamd.requests import Refusal, Request
from mailtailor.stamping import REQUIRED_POINTS, TRACE_HEADER, Rating, stamp

PONG = b"SPAMD/1.5 0 PONG\r\n"

_WHERE_SPAMC_SPLITS = re.compile(rb"\r\n\r\n|\n\n")


def accepted(*fields: str, body: bytes = b"") -> bytes:
    return "\r\n".join(["SPAMD/1.1 0 EX_OK", *fields, "", ""]).encode() + body


def refused(refusal: Refusal) -> bytes:
    reason = " ".join(str(refusal).split())
    line = f"SPAMD/1.0 {refusal.status.value} {refusal.status.name} {reason}\r\n"
    return line.encode("ascii", errors="replace")


def rated(request: Request, message: bytes, rating: Rating) -> bytes:
    spam = f"Spam: {rating.is_spam} ; {rating.points} / {REQUIRED_POINTS}"
    if request.verb == "CHECK":
        return accepted(spam)
    body = _body(request, message, rating)
    length = f"Content-length: {len(body)}"
    if request.version >= (1, 3):
        return accepted(length, spam, body=body)
    # Older clients, Exim among them, take a single field.
    if request.verb not in ("PROCESS", "HEADERS"):
        return accepted(spam, body=body)
    if request.version == (1, 2):
        return accepted(length, body=body)
    return b"SPAMD/1.0 0 EX_OK\r\n" + body


def _body(request: Request, message: bytes, rating: Rating) -> bytes:
    # The milter copies only headers that it knows.
    trace_header = "X-Spam-Report" if envelope.is_from_milter(message) else TRACE_HEADER
    match request.verb:
        case "PROCESS":
            return stamp(message, rating, trace_header)
        case "HEADERS":  # the client appends the rest, so both must cut at the same byte
            blank = _WHERE_SPAMC_SPLITS.search(message)
            return stamp(message[: blank.end() if blank else None], rating, trace_header)
        case "SYMBOLS":
            return rating.symbol.encode() + (b"\r\n" if request.version < (1, 3) else b"")
        case "REPORT_IFSPAM" if not rating.is_spam:
            return b""
        case _:  # no word of the message or the model: servers show reports to senders
            return (
                f"mailtailor's verdict is {rating.verdict} ({rating.model} model).\n"
                f"{rating.points} points, {REQUIRED_POINTS} required: {rating.symbol}\n"
            ).encode()
