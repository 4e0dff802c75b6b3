"""Reading one request off a connection."""

import re
import zlib
from asyncio import StreamReader
from dataclasses import dataclass, field
from enum import IntEnum

MOST_FIELDS = 64
CHUNK_BYTES = 2**16

_REQUEST_LINE = re.compile(
    rb"(CHECK|SYMBOLS|REPORT|REPORT_IFSPAM|PROCESS|HEADERS|TELL|PING|SKIP)"
    rb" SPAMC/(\d{1,3})\.(\d{1,3})"
)
_LENGTH = re.compile(r"[0-9]{1,18}")


class Status(IntEnum):
    """From sysexits.h, but for the last, which is spamd's own."""

    EX_OK = 0
    EX_DATAERR = 65
    EX_NOUSER = 67
    EX_UNAVAILABLE = 69
    EX_SOFTWARE = 70
    EX_TEMPFAIL = 75
    EX_PROTOCOL = 76
    EX_TIMEOUT = 79


class Refusal(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Request:
    verb: str
    version: tuple[int, int]
    fields: dict[str, str] = field(default_factory=dict)  # by name in lower case
    body: bytes = b""

    @property
    def user(self) -> str:
        return self.fields.get("user", "")

    def message(self, most_bytes: int) -> bytes:
        """The body, inflated if it is compressed. That takes a while, so reading leaves it."""
        if "compress" not in self.fields:
            return self.body
        inflater = zlib.decompressobj()
        try:
            message = inflater.decompress(self.body, most_bytes + 1)
        except zlib.error:
            raise Refusal(Status.EX_DATAERR, "The body is not zlib data.") from None
        _require_within(len(message), most_bytes)
        if not inflater.eof or inflater.unused_data:
            raise Refusal(Status.EX_DATAERR, "The body is not one whole zlib stream.")
        return message


async def read_request(reader: StreamReader, most_bytes: int) -> Request | None:
    """None if the client leaves without a word, as a check of the port does."""
    first = await _read_line(reader)
    if not first:
        return None
    if not (line := _REQUEST_LINE.fullmatch(first.rstrip())):
        raise Refusal(Status.EX_PROTOCOL, "Expected a request such as CHECK SPAMC/1.5.")
    verb, version = line[1].decode(), (int(line[2]), int(line[3]))
    if verb in ("PING", "SKIP"):  # before version 1.5, not even a blank line follows
        return Request(verb, version)
    fields = await _read_fields(reader) if version > (1, 0) else {}
    if fields.get("compress", "zlib").lower() != "zlib":
        raise Refusal(Status.EX_PROTOCOL, "The only compression that is read is zlib.")
    body = await _read_body(reader, fields.get("content-length"), most_bytes)
    return Request(verb, version, fields, body)


async def _read_line(reader: StreamReader) -> bytes:
    try:
        return await reader.readline()
    except ValueError:
        raise Refusal(Status.EX_PROTOCOL, "A line of the request is too long.") from None


async def _read_fields(reader: StreamReader) -> dict[str, str]:
    fields: dict[str, str] = {}
    while (line := await _read_line(reader)) not in (b"\r\n", b"\n"):
        name, colon, value = line.decode(errors="surrogateescape").partition(":")
        if not colon:
            raise Refusal(Status.EX_PROTOCOL, "Expected 'Name: value' or a blank line.")
        if name.lower() in fields or len(fields) == MOST_FIELDS:
            raise Refusal(Status.EX_PROTOCOL, "The request repeats a field, or has too many.")
        fields[name.lower()] = value.strip()
    return fields


async def _read_body(reader: StreamReader, length: str | None, most_bytes: int) -> bytes:
    if length is None:
        body = await _read_up_to(reader, most_bytes + 1)
        _require_within(len(body), most_bytes)
        return body
    if not _LENGTH.fullmatch(length):
        raise Refusal(Status.EX_PROTOCOL, "Content-length is not a number of bytes.")
    _require_within(int(length), most_bytes)
    body = await _read_up_to(reader, int(length))
    if len(body) < int(length):
        raise Refusal(Status.EX_PROTOCOL, "The body is shorter than its Content-length.")
    return body


async def _read_up_to(reader: StreamReader, size: int) -> bytes:
    body = bytearray()
    while chunk := await reader.read(min(size - len(body), CHUNK_BYTES)):
        body += chunk
    return bytes(body)


def _require_within(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        reason = f"The message is larger than the limit of {most_bytes:,} bytes."
        raise Refusal(Status.EX_DATAERR, reason)
