"""The text of an HTML part, shown and hidden, and the addresses that it refers to.

A tokenizer gives the tags one by one. No tree is built, so time and memory stay linear.
"""

import re
from typing import NamedTuple

from turbohtml import Token, TokenType, tokenize

from mailtailor.mail.html import elements
from mailtailor.mail.html.elements import BLOCKS, LOOKS, TABLE_PARTS
from mailtailor.mail.html.nesting import IMPLIED_ENDS, MAX_DEPTH, OpenElements, Scope
from mailtailor.mail.html.sheets import StyleSheets
from mailtailor.mail.html.visibility import PLAIN

_TEXT, _START_TAG, _END_TAG = TokenType.TEXT, TokenType.START_TAG, TokenType.END_TAG
# Mail programs run no scripts, so they show what the tokenizer would leave unparsed.
_NOSCRIPT = re.compile(r"<(/?)(?i:noscript)")


class Page(NamedTuple):
    text: str
    hidden_text: str
    links: list[str]  # what can be followed, as written
    sources: list[str]  # what is loaded, such as pictures


def read_page(markup: str) -> Page:
    reader = _Reader()
    reader.read(markup)
    text = "".join(reader.shown).replace("\xa0", " ").replace("\0", "")
    return Page(text, " ".join(reader.hidden), reader.links, reader.sources)


def _traits(tag: str) -> tuple[Scope | None, bool, bool, bool, bool, str | None, str | None]:
    """All that the reader asks about a tag's name, so that one look-up answers it."""
    return (
        IMPLIED_ENDS.get(tag),
        tag in BLOCKS,
        tag in elements.EMPTY,
        tag in elements.STYLED,
        tag in elements.HAVE_BACKGROUNDS,
        elements.COLOR_ATTRIBUTES.get(tag),
        elements.ADDRESS_ATTRIBUTES.get(tag),
    )


_KNOWN = BLOCKS | elements.EMPTY | elements.STYLED | {*elements.ADDRESS_ATTRIBUTES, "font"}
_TRAITS = {tag: _traits(tag) for tag in _KNOWN}
_INLINE = _traits("span")


class _Reader:
    def __init__(self) -> None:
        self.shown: list[str] = []
        self.hidden: list[str] = []
        self.links: list[str] = []
        self.sources: list[str] = []
        self._open = OpenElements(PLAIN)
        self._sheets = StyleSheets()
        # By depth and tag: whether an element is a block, where its style overrules its name.
        self._displays: dict[tuple[int, str], bool] = {}

    def read(self, markup: str) -> None:
        """Much of the time that mail takes goes into this loop, so usual tags make no call."""
        shown, tags, looks = self.shown, self._open.tags, self._open.looks
        displays, sheets, selectors = self._displays, self._sheets, self._sheets.by_selector
        lowered = markup.encode().lower()  # an attribute that is nowhere need not be asked for
        has_style, has_hidden = b"style" in lowered, b"hidden" in lowered
        has_picture = b"background" in lowered
        if b"noscript" in lowered:
            markup = _NOSCRIPT.sub(r"<\1no-script", markup)
        look = PLAIN  # always that of the innermost open element, between tokens
        for token in tokenize(markup):
            kind = token.type
            if kind is _TEXT:
                if look.is_hidden:
                    self._add_hidden(token.data or "")
                else:
                    shown.append(token.data or "")

            elif kind is _END_TAG:
                tag = token.tag or ""
                if tag == tags[-1]:
                    tags.pop()
                    looks.pop()
                elif not self._open.end(tag) and tag not in ("p", "br"):
                    continue
                is_block = tag in BLOCKS
                if displays:
                    is_block = displays.pop((len(tags), tag), is_block)
                if is_block and not look.is_gone:
                    shown.append("\n")
                look = looks[-1]

            elif kind is _START_TAG:
                tag = token.tag or ""
                ends, is_block, is_empty, is_styled, has_background, color, address = _TRAITS.get(
                    tag, _INLINE
                )
                if ends and (tags[-1] in ends.ended or tags[-1] not in ends.stops):
                    self._open.end_implied(ends)
                    look = looks[-1]

                parent, background = look, None
                style = token.attr("style") if has_style else None
                if selectors and (ruled := sheets[tag, token.attr("class"), token.attr("id")]):
                    style = ruled + style if style else ruled
                if has_hidden and token.attr("hidden") is not None:
                    style = f"display:none;{style or ''}"
                if color:
                    color = token.attr(color)
                if has_background:
                    background = token.attr("bgcolor")
                    if has_picture and (picture := token.attr("background")):
                        self.sources.append(picture)
                        background = "picture"
                if address and (address := token.attr(address)) and tag == "a":
                    style = elements.LINK_STYLE + style if style else elements.LINK_STYLE
                if (style or color or background or is_styled) and (
                    tag not in TABLE_PARTS or "table" in tags  # or browsers ignore the tag
                ):
                    was_block = is_block
                    look, is_block = LOOKS[parent, tag, style, color, background]
                    if is_block is not was_block and not look.is_gone and not is_empty:
                        displays[len(tags), tag] = is_block

                if address and not look.is_invisible:
                    is_block = self._add_address(token, tag, address) and is_block
                if is_block and not look.is_gone:
                    shown.append("\n")
                if is_empty:
                    look = parent
                else:
                    tags.append(tag)
                    looks.append(look)
                    if len(tags) > MAX_DEPTH:
                        self._open.make_room()

    def _add_address(self, token: Token, tag: str, address: str) -> bool:
        """Also says whether the element is wide enough to part two letters."""
        if tag in ("a", "area", "form"):
            self.links.append(address)
            return True
        self.sources.append(address)
        return token.attr("width") not in ("0", "1")

    def _add_hidden(self, text: str) -> None:
        tag, look = self._open.tags[-1], self._open.looks[-1]
        if text.isspace():
            if look.takes_room:  # a space looks the same in any colour
                self.shown.append(" ")
        elif tag == "style":
            self._sheets.add(text)
        elif tag not in elements.NOT_TEXT:
            self.hidden.append(text)
