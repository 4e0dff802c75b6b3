"""What the folder that a message lies in says about it."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

from mailtailor.mail.label import Label

_PREFIX = re.compile(r"^(?:inbox|\[gmail\]|\[google mail\])\.")
_GAPS = re.compile(r"(?<=\S)[\s_\-\u2010\u2013]+(?=\S)|[\u200b-\u200f]")
_COPY_NUMBER = re.compile(r"-\d(?=/|$)")  # Thunderbird's second file for a folder is Junk-1
# Letters with two spellings: Turkish i, Russian yo, and Romanian s and t with a cedilla.
_LETTERS = str.maketrans("\u0131\u0451\u015f\u0163", "i\u0435\u0219\u021b", "\u0307")


@lru_cache(maxsize=1024)
def _fold(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return _PREFIX.sub("", name).translate(_LETTERS)


@lru_cache(maxsize=1024)
def _levels(folder: str) -> tuple[str, ...]:
    """Each in the one spelling by which the usual names are known."""
    return tuple(_GAPS.sub("", _COPY_NUMBER.sub("", _fold(folder))).split("/"))


_LANGUAGES = tomllib.loads(files(__package__).joinpath("folder_names.toml").read_text("utf-8"))
JUNK_NAMES, SENT_NAMES, TRASH_NAMES = (
    [name for language in _LANGUAGES.values() for name in language.get(use, ())]
    for use in ("junk", "sent", "trash")
)
_JUNK, _SENT, _TRASH = (
    frozenset(_levels(name)[-1] for name in names)
    for names in (JUNK_NAMES, SENT_NAMES, TRASH_NAMES)
)


@dataclass(frozen=True)
class FolderLabels:
    """Junk means spam and Sent means ham; `spam`, `ham` and `sent` name more such folders.

    A folder is a path with `/` between its levels. Only the last level counts, as
    `Junk/Rescued` is no junk, and nothing under Trash does. An extra name may be that level or
    the whole path, and wins over the usual names.
    """

    enabled: bool = True
    spam: tuple[str, ...] = ()
    ham: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()

    def label(self, folder: str | None) -> Label | None:
        if not self.enabled or not folder:
            return None
        if _is_among(folder, self.ham + self.sent):
            return "ham"
        if _is_among(folder, self.spam):
            return "spam"
        if is_trash(folder):
            return None
        name = _levels(folder)[-1]
        if name in _JUNK:
            return "spam"
        return "ham" if name in _SENT or name == "ham" else None

    def is_sent(self, folder: str | None) -> bool:
        """Whether it holds what its owner wrote, unlike other folders of ham."""
        if not folder or self.label(folder) != "ham":
            return False
        return _levels(folder)[-1] in _SENT or _is_among(folder, self.sent)


def is_trash(folder: str) -> bool:
    """Whether this is Trash, or a folder that was dropped into it."""
    return not _TRASH.isdisjoint(_levels(folder))


def _is_among(folder: str, names: tuple[str, ...]) -> bool:
    path = _fold(folder)
    return any(_fold(name) in (path, path.rpartition("/")[2]) for name in names)
