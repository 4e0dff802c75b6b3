"""The progress bar of an import."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from io import DEFAULT_BUFFER_SIZE, BufferedReader, FileIO
from pathlib import Path

from rich.progress import Progress

from mailtailor.cli.importing.report import ImportReport
from mailtailor.cli.output import note, safe

LOG_SECONDS = 30  # between lines of progress, where no terminal shows a bar


class Meter:
    """Measures files by the bytes read from them, and an IMAP account by its messages."""

    def __init__(self, bar: Progress, report: ImportReport) -> None:
        self._bar = bar
        self._task = bar.add_task("", total=None)
        self._report = report
        self._done = 0
        self._file: BufferedReader | None = None
        self._file_size = 0
        self._logged = time.monotonic()

    def expect(self, total: int | None) -> None:
        self._done, self._file, self._file_size = 0, None, 0
        self._bar.update(self._task, total=total, completed=0)

    def expect_files(self, paths: Iterable[Path]) -> None:
        if not self._bar.disable:
            self.expect(sum(map(_size, paths)) or None)

    def open(self, file: Path | int, buffer: int = DEFAULT_BUFFER_SIZE) -> BufferedReader:
        self._done += self._file_size
        self._file = BufferedReader(FileIO(file, closefd=isinstance(file, Path)), buffer)
        self._file_size = os.fstat(self._file.fileno()).st_size
        return self._file

    def show(self, name: str, advance: int = 0) -> None:
        self._done += advance
        text = f"{name}: {self._report.stored:,} messages"
        if not self._bar.disable:
            file = self._file if self._file_size else None  # a pipe has no size and no position
            within = file.tell() if file and not file.closed else self._file_size
            self._bar.update(self._task, completed=self._done + within, description=safe(text))
        elif time.monotonic() - self._logged > LOG_SECONDS:
            self._logged = time.monotonic()
            note(f"{text} so far")


def _size(path: Path) -> int:
    size = 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(OSError):  # the reader reports it
            size += file.stat().st_size if file.is_file() else 0
    return size
