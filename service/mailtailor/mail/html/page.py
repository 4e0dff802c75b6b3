"""The text of an HTML part, shown and hidden, and the addresses that it refers to.

lxml's tokenizer reports each tag as it passes, and no tree is built.
"""

import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lxml import etree

from mailtailor.mail.html.elements import (
    BLOCKS,
    LONGEST_CACHED,
    NOT_TEXT,
    STYLED_TAGS,
    cached_look_of,
    look_of,
)
from mailtailor.mail.html.sheets import StyleSheets
from mailtailor.mail.html.visibility import PLAIN, Look

MAX_DEPTH = 512  # as in browsers; a stray end tag costs libxml2 a look at every open element

_PIECE_BYTES = 1 << 13
_NOTABLE_ATTRIBUTES = frozenset(
    {"style", "hidden", "color", "text", "bgcolor", "background", "href", "src", "action"}
)


class Page(NamedTuple):
    text: str
    hidden_text: str
    links: list[str]  # what can be followed, as written
    sources: list[str]  # what is loaded, such as pictures


def read_page(markup: bytes) -> Page:
    """`markup` is in UTF-8, whatever it says of itself."""
    # Browsers drop NUL from text and ignore the slash in `<div/>`; libxml2 does neither.
    markup = markup.replace(b"\0", b"").replace(b"/>", b"/ >")
    try:
        return _parser.read([markup], MAX_DEPTH)
    except _TooDeepError:
        return _parser.read(list(_pieces(markup)), _PIECE_BYTES)


def _pieces(markup: bytes) -> Iterator[bytes]:
    """Cut before tags, and too short to nest deeply."""
    start = 0
    while (end := markup.find(b"<", start + _PIECE_BYTES)) >= 0:
        yield markup[start:end]
        start = end
    yield markup[start:]


class _TooDeepError(Exception):
    pass


class _Reader:
    """lxml's target. All text is added to `_shown`, and taken out again when a hidden run ends."""

    def __init__(self) -> None:
        self._shown: list[str] = []
        self.data = self._shown.append
        self.reset(MAX_DEPTH)

    def reset(self, max_depth: int) -> None:
        self._shown.clear()
        self._hidden: list[str] = []
        self._links: list[str] = []
        self._sources: list[str] = []
        self._max_depth = max_depth
        self._open: list[tuple[Look, bool]] = []  # of each element: its parent's look; is a block
        self._look = PLAIN
        self._run_start = 0
        self._sheets: StyleSheets | None = None

    def page(self) -> Page:
        text = "".join(self._shown).replace("\xa0", " ")
        return Page(text, " ".join(self._hidden), self._links, self._sources)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        parent = self._look
        if (
            (attributes and not _NOTABLE_ATTRIBUTES.isdisjoint(attributes))
            or tag in STYLED_TAGS
            or self._sheets
            or parent.is_hidden
        ):
            is_block = self._enter(parent, tag, attributes or {})
        elif is_block := tag in BLOCKS:
            self._shown.append("\n")
        self._open.append((parent, is_block))
        if len(self._open) > self._max_depth:
            raise _TooDeepError

    def end(self, tag: str) -> None:
        if self._look.is_hidden:
            self._end_hidden_run(tag)
        look, is_block = self._open.pop()
        self._look = look
        if is_block:
            self._shown.append("\n")
        if look.is_hidden:
            self._run_start = len(self._shown)

    def close(self) -> None:
        while self._open:
            self.end("")

    def _enter(self, parent: Look, tag: str, attributes: Mapping[str, str]) -> bool:
        """Take on the look of an element that may have its own, and say if it is a block."""
        style = attributes.get("style", "")
        if self._sheets:
            style = self._sheets.style_of(tag, attributes) + style
        if "hidden" in attributes:
            style = "display:none;" + style
        ink = attributes.get("text" if tag == "body" else "color", "")
        paint = "picture" if "background" in attributes else attributes.get("bgcolor", "")
        if tag == "a" and "href" not in attributes:
            tag = "span"
        is_short = len(style) + len(ink) + len(paint) < LONGEST_CACHED
        look, is_block = (cached_look_of if is_short else look_of)(parent, tag, style, ink, paint)

        if look.is_invisible:
            pass
        elif "href" in attributes:
            self._links.append(attributes["href"])
        elif "src" in attributes:
            self._sources.append(attributes["src"])
            if tag == "img" and attributes.get("width") in ("0", "1"):  # it parts no letters
                is_block = False
        elif address := attributes.get("action") or attributes.get("background"):
            self._sources.append(address)

        if parent.is_hidden:
            self._end_hidden_run()
        if is_block:
            self._shown.append("\n")
        if look.is_hidden:
            self._run_start = len(self._shown)
        self._look = look
        return is_block

    def _end_hidden_run(self, tag: str = "") -> None:
        if self._run_start == len(self._shown):
            return
        text = "".join(self._shown[self._run_start :])
        del self._shown[self._run_start :]
        if text.isspace():
            if self._look.takes_room:  # a space looks the same in any colour
                self._shown.append(" ")
        elif tag == "style":
            self._sheets = self._sheets or StyleSheets()
            self._sheets.add(text)
        elif tag not in NOT_TEXT:
            self._hidden.append(text)


class _Parser(threading.local):
    """One for each thread, because making one costs as much as reading a short page."""

    def __init__(self) -> None:
        self._reader = _Reader()
        self._lxml = etree.HTMLParser(target=self._reader, encoding="utf-8")

    def read(self, documents: list[bytes], max_depth: int) -> Page:
        self._reader.reset(max_depth)
        for document in filter(None, documents):
            etree.fromstring(document, self._lxml)
        page = self._reader.page()
        self._reader.reset(max_depth)  # mail is not kept
        return page


_parser = _Parser()
