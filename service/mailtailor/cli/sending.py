"""Files and folders as request bodies, for commands that send mail in one request."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from mailtailor.cli.output import note
from mailtailor.errors import Failure
from mailtailor.mail.containers import NotMail, Skipped, TooLarge, read_path, write_mbox

STANDARD_INPUT = Path("-")


class Part(NamedTuple):
    """A file of a form, as httpx takes it. The server tells its format by its content."""

    name: str
    content: IO[bytes] | bytes
    media_type: str = "application/octet-stream"


@contextmanager
def part_for(source: Path, gathered: list[str] | None = None) -> Iterator[Part]:
    """For a folder, the place of each message is added to `gathered`."""
    name = source.name.encode(errors="replace").decode() or "folder"
    if source == STANDARD_INPUT:
        yield Part("standard input", sys.stdin.buffer.read())
    elif not source.is_dir():
        with source.open("rb") as file:
            yield Part(name, file if file.seekable() else file.read())
    else:
        with TemporaryFile() as file:
            _gather(source, file, [] if gathered is None else gathered)
            yield Part(name, file)


def _gather(folder: Path, mbox: IO[bytes], places: list[str]) -> None:
    try:
        for item in read_path(folder):
            if isinstance(item, Skipped):
                note(f"Skipped {item.source}: {item.reason}")
            else:
                mbox.write(write_mbox([item.data]))
                places.append(item.source)
    except (NotMail, TooLarge) as error:
        raise Failure(f"{folder}: {error}") from error
    mbox.seek(0)
