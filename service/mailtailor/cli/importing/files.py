"""Importing files, folders and standard input."""

import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path

from mailtailor.cli.importing.meter import Meter
from mailtailor.cli.importing.uploader import Uploader
from mailtailor.cli.output import note
from mailtailor.cli.sending import STANDARD_INPUT
from mailtailor.mail.containers import (
    NotMail,
    RawMessage,
    Skipped,
    TooLarge,
    read_path,
    read_stream,
)
from mailtailor.mail.containers.blocks import Blocks, blocks_of, decompress
from mailtailor.mail.containers.formats import COMPRESSED, HEAD_BYTES, Format, identify
from mailtailor.mail.containers.items import Damaged
from mailtailor.mail.containers.paths import is_maildir
from mailtailor.mail.svmlight import looks_like_svmlight, may_be_svmlight

PEEK_BYTES = 2**20  # bzip2 gives nothing until it has a whole block
ROWS_TRIED = 10  # the first may be a title, or just a bad row


def import_path(path: Path, uploader: Uploader, meter: Meter) -> None:
    """What cannot be read is reported as skipped."""
    is_stdin = path == STANDARD_INPUT
    source = "standard input" if is_stdin else str(path)
    limits = uploader.plan.limits
    try:
        if not is_stdin and path.is_dir():
            send = send_maildir if is_maildir(path) and not uploader.is_corpus else send_all
            send(read_path(path, limits, opener=meter.open), uploader, meter)
            return
        # Opened only once, as it may be a pipe.
        with meter.open(sys.stdin.fileno() if is_stdin else path, PEEK_BYTES) as file:
            if rows := _svmlight_in(file, path.name, uploader.plan.space):
                uploader.send_rows(_shown(rows, uploader.name, meter), source)
            elif is_stdin:
                send_all(read_stream(file, limits, source, name_is_folder=False), uploader, meter)
            else:
                send_all(read_path(path, limits, opener=lambda _: file), uploader, meter)
    except (Damaged, NotMail, TooLarge) as error:
        uploader.add(Skipped(str(error), source))
    except OSError as error:
        uploader.add(Skipped(f"it cannot be read: {error.strerror}", source))


def send_all(items: Iterable[RawMessage | Skipped], uploader: Uploader, meter: Meter) -> None:
    for item in items:
        uploader.add(item)
        meter.show(uploader.name)


def send_maildir(items: Iterable[RawMessage | Skipped], uploader: Uploader, meter: Meter) -> None:
    try:
        send_all(items, uploader, meter)
    except NotMail:  # it is empty, as a new colleague's is
        uploader.create_user()
        note(f"{uploader.name} has no mail yet, and is a user all the same.")


def _shown(blocks: Iterator[bytes], name: str, meter: Meter) -> Iterator[bytes]:
    for block in blocks:
        yield block
        meter.show(name)


def _svmlight_in(file: BufferedReader, name: str, space: str | None) -> Iterator[bytes] | None:
    """The file's text, if it is svmlight. Otherwise nothing of the file has been consumed."""
    head, blocks = file.peek(), blocks_of(file)
    if (kind := identify(head[:HEAD_BYTES])) in COMPRESSED:
        try:
            head = next(decompress(Blocks(iter([head])), kind), b"")
        except Damaged:
            return None
        blocks = decompress(Blocks(blocks), kind)
    if identify(head[:HEAD_BYTES]) is not Format.UNKNOWN:
        return None
    starts = [head, *head.splitlines()[:ROWS_TRIED]]
    if not any(map(may_be_svmlight, starts)):
        return None
    if space or any(looks_like_svmlight(start, name) for start in starts):
        return blocks
    raise NotMail("it is not mail; if its lines are svmlight rows, say so with --space")
