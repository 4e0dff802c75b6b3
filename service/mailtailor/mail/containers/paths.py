"""Reading files and folders on disk."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from mailtailor.mail.containers.items import (
    ContainerLimits,
    Item,
    NotMail,
    Skipped,
    TooLarge,
    printable,
)
from mailtailor.mail.containers.layout import Place, locate
from mailtailor.mail.containers.streams import DEFAULT_LIMITS, read_file

Opener = Callable[[Path], IO[bytes]]

# A user could otherwise have an administrator's import read someone else's mail as theirs.
_LINK = "it is a link or a special file, and is not followed: name it on its own to import it"


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def read_path(
    path: str | Path,
    limits: ContainerLimits = DEFAULT_LIMITS,
    *,
    name: str | None = None,
    opener: Opener = _open,
) -> Iterator[Item]:
    """As `read_stream`, for a file or for all files under a folder.

    Mail that lies directly in a folder is filed under `name`, by default the folder's own.
    `opener` lets a caller watch how far each file has been read.
    """
    path = Path(path)
    if not path.is_dir():
        levels = path.resolve().parts
        in_maildir = path.parent.name in ("cur", "new")
        place = locate(levels[-3:] if in_maildir else [path.name], str(path))
        with opener(path) as stream:
            yield from read_file(stream, place or Place(printable(str(path))), limits)
        return
    found = False
    for item in _read_folder(path, _own_name(path) if name is None else [name], limits, opener):
        found = True
        yield item
    if not found:
        raise NotMail("the folder holds no mail: expected a Maildir, mbox or .eml files in it")


def is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir()


def _own_name(folder: Path) -> list[str]:
    levels = folder.resolve().parts
    if levels[-1] in ("cur", "new"):
        return list(levels[-2:])
    if is_maildir(folder) and any(map(is_maildir, folder.glob(".?*"))):
        return ["Maildir"]  # the top of a Maildir++ is the inbox, whoever it is named after
    return [levels[-1]]


def _read_folder(
    root: Path, own_name: list[str], limits: ContainerLimits, opener: Opener
) -> Iterator[Item]:
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(root, onerror=unreadable.append):
        folder = Path(parent)
        folders.sort()
        if "cur" in folders and "new" in folders:
            folders[:] = [name for name in folders if name != "tmp"]
            continue  # the files beside cur and new are the mail server's own
        levels = folder.relative_to(root).parts
        # The root's name matters only where nothing below it names a folder.
        if levels in (("cur",), ("new",)) or root.suffix == ".mbox":
            levels = (*own_name, *levels)
        for name in sorted(names):
            source = str(folder / name)
            place = locate([*levels, name], source) if levels else _in_root(own_name, name, source)
            if place:
                yield from _read_found(folder / name, place, limits, opener)
        for name in folders:
            if (folder / name).is_symlink():
                yield Skipped(_LINK, printable(str(folder / name)))
    for error in unreadable:
        yield Skipped(f"it cannot be read: {error.strerror}", printable(str(error.filename)))


def _in_root(own_name: list[str], name: str, source: str) -> Place | None:
    """An mbox names its own folder; a single message takes the root's."""
    alone = locate([name], source)
    within = locate([*own_name, name], source)
    if alone and within and alone.mbox_folder:
        return within._replace(mbox_folder=alone.mbox_folder)
    return within or alone


def _read_found(
    path: Path, place: Place, limits: ContainerLimits, opener: Opener
) -> Iterator[Item]:
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise NotMail(_LINK)
        if not place.expects_message and not path.stat().st_size:
            return  # Thunderbird keeps an empty folder as an empty file
        with opener(path) as stream:
            yield from read_file(stream, place, limits, among_others=True)
    except (NotMail, TooLarge) as error:
        yield Skipped(str(error), place.source)
    except OSError as error:
        yield Skipped(f"it cannot be read: {error.strerror}", place.source)
