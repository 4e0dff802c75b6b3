"""Splitting and writing mbox files."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain, islice

from mailtailor.mail.containers import takeout
from mailtailor.mail.containers.blocks import BLOCK_BYTES, Blocks
from mailtailor.mail.containers.deleted import deleted_in_mbox, deleted_in_thunderbird
from mailtailor.mail.containers.formats import HEAD_BYTES, HEADER_NAME, LEADING_BLANKS
from mailtailor.mail.containers.items import ContainerLimits, Item, RawMessage, Skipped, oversize
from mailtailor.mail.containers.layout import Place

LOOKAHEAD = 4096  # bytes after "From " that decide whether it starts a message
OWN_SEPARATOR = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n"

_LEADING_BLANKS = re.compile(LEADING_BLANKS)
_CLASSIC_MAC = re.compile(
    LEADING_BLANKS + rb"From[^\r\n]*\r" + HEADER_NAME
)  # lines end in CR alone
_ENVELOPE = re.compile(
    rb"From (?![ \t]*:)[^\n]{0,320} [A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]?\d [ \d]?\d:\d\d(?::\d\d)?"
    rb"(?: [A-Z+\d-]{1,6}){0,2} \d{4}(?: [A-Z+\d-]{1,6})? *\r?\n"
)
_BARE = re.compile(rb"From (?:- *|[^\s@:]+@\S+ *)?\r?\n")
_HEADERS = re.compile(rb"(?:%s[^\n]*\n?(?:[ \t][^\n]*\n?)*)+" % HEADER_NAME)
_USUAL_HEADER = re.compile(
    rb"^(?:From|To|Subject|Date|Message-ID|Received|Return-Path|Delivered-To|MIME-Version):",
    re.IGNORECASE | re.MULTILINE,
)
# These two look for the rare capital first, which takes half as long as `find` does.
_FROM_AT_LINE_START = re.compile(rb"From (?<=\nFrom )")
_FROM_AFTER_QUOTE = re.compile(rb"From (?<=>From )")
_QUOTED_FROM = re.compile(rb"\n>+From ")
_FROM = re.compile(rb"^>*From ", re.MULTILINE)


def read_mbox(blocks: Blocks, place: Place, limits: ContainerLimits) -> Iterator[Item]:
    if _CLASSIC_MAC.match(blocks.peek(HEAD_BYTES)):
        blocks = Blocks(block.replace(b"\r", b"\n") for block in blocks)
    longest = limits.message_bytes + LOOKAHEAD
    entries = _entries(blocks, longest)
    if place.is_eml:
        first = list(islice(entries, 2))
        if len(first) == 1 and first[0].tell() <= limits.message_bytes:
            # One message with its envelope line, so a ">From " in it is no quoting.
            yield RawMessage(first[0].getvalue(), place.folder, place.source)
            return
        entries = chain(first, entries)
    from_google = False
    for number, entry in enumerate(entries, 1):
        source = f"{place.source}, message {number}" if place.source else f"message {number}"
        separator = entry.getvalue()[: len(OWN_SEPARATOR)]
        # Only the first entry can vouch for the file: a later one may be a sender's forgery.
        if number == 1:
            from_google = takeout.is_entry(entry.getvalue()) and not place.is_eml
        has_labels = from_google and takeout.is_entry(entry.getvalue())
        if entry.tell() > longest or len(data := _take_message(entry)) > limits.message_bytes:
            yield Skipped(oversize(limits), source)
        elif has_labels:
            yield takeout.file_by_labels(data, source)
        elif separator != OWN_SEPARATOR and deleted_in_thunderbird(separator, data):
            yield Skipped("deleted or moved away in Thunderbird", source, on_purpose=True)
        else:
            has_left = place.mbox_folder and deleted_in_mbox(data)
            yield RawMessage(data, None if has_left else place.mbox_folder, source)


def write_mbox(messages: Iterable[bytes]) -> bytes:
    """An mbox that reads back as `messages`, each ending in a line break."""
    mbox = BytesIO()
    for message in messages:
        mbox.write(OWN_SEPARATOR)
        view, start = memoryview(message), 0
        for line in _FROM.finditer(message) if b"From " in message else ():
            mbox.writelines([view[start : line.start()], b">"])
            start = line.start()
        mbox.writelines([view[start:], b"\n" if message.endswith(b"\n") else b"\n\n"])
    return mbox.getvalue()


def _entries(blocks: Iterable[bytes], longest: int) -> Iterator[BytesIO]:
    """Each message with its separator line. One past `longest` is cut, a little later."""
    entry, buffer = BytesIO(), bytearray()
    searched = 0
    for block in chain(blocks, [b""]):
        if not buffer and (blanks := _LEADING_BLANKS.match(block)):
            block = block[blanks.end() :]
        buffer += block
        undecided = LOOKAHEAD + 1 if block else 0
        while found := _FROM_AT_LINE_START.search(buffer, searched + 1):
            if found.start() > len(buffer) - undecided:
                break
            searched = found.start()
            if _starts_message(buffer, searched):
                entry.write(buffer[:searched])
                del buffer[:searched]
                yield entry
                entry, searched = BytesIO(), 0
        searched = max(searched, len(buffer) - undecided)
        if (settled := searched - 2) > 0:  # the last two bytes show whether a line was blank
            if entry.tell() <= longest:
                entry.write(buffer[:settled])
            del buffer[:settled]
            searched = 2
    entry.write(buffer)
    yield entry


def _starts_message(buffer: bytearray, at: int) -> bool:
    """Whether the "From " line here is a separator; not every program quotes those in a body.

    The less it looks like one, the more the lines after it must look like a message's headers.
    """
    end = at + LOOKAHEAD
    envelope = _ENVELOPE.match(buffer, at, end)
    after_blank_line = buffer.endswith((b"\n\n", b"\n\r\n"), 0, at)
    if envelope and after_blank_line:
        return True
    is_terse = envelope or _BARE.match(buffer, at, end)
    if not is_terse and not after_blank_line:
        return False
    next_line = buffer.find(b"\n", at, end) + 1
    headers = _HEADERS.match(buffer, next_line, end) if next_line else None
    if not headers:
        return False
    usual_headers = len(_USUAL_HEADER.findall(headers[0]))
    return (after_blank_line or usual_headers >= 1) if is_terse else usual_headers >= 2


def _take_message(entry: BytesIO) -> bytes:
    """An entry less its separator line, its quoting and the blank line that ends it.

    A large one is changed in place, so that it is held only once: `getvalue` makes no copy.
    """
    entry.seek(0)
    start, size = len(entry.readline()), 0
    tail = entry.getvalue()[-3:]
    blank = 1 if tail.endswith(b"\n\n") else 2 if tail == b"\n\r\n" else 0
    is_quoted = _FROM_AFTER_QUOTE.search(entry.getvalue()) is not None
    if not is_quoted and len(entry.getvalue()) < BLOCK_BYTES:
        return entry.getvalue()[start : -blank or None]
    with entry.getbuffer() as view:
        quotes = (line.start() + 1 for line in _QUOTED_FROM.finditer(view if is_quoted else b""))
        for end in chain(quotes, [max(len(view) - blank, start)]):
            view[size : size + end - start] = view[start:end]
            start, size = end + 1, size + end - start
    entry.truncate(size)
    return entry.getvalue()
