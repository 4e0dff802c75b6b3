"""What an element's name and attributes mean for its text, as browsers have it."""

import re

from mailtailor.mail.html.visibility import GONE, Look, restyle


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONTAINERS = names(
    "address article aside blockquote center dd details dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header li main menu nav ol p pre section summary table ul xmp"
)
TABLE_PARTS = names("caption tbody td tfoot th thead tr")
EMPTY = names(
    "area base basefont bgsound br col embed frame head hr image img input keygen link meta param "
    "source track wbr"
)
# These part words; `fr<b></b>ee` is one.
BLOCKS = CONTAINERS | TABLE_PARTS | names("body br button hr img input option select textarea")
# Their content is code, or is not shown with the message.
NOT_TEXT = names("iframe noembed noframes script style title")
HAVE_BACKGROUNDS = TABLE_PARTS | names("body table")
COLOR_ATTRIBUTES = {"font": "color", "body": "text"}
ADDRESS_ATTRIBUTES = {
    **dict.fromkeys(names("a area base link v:rect v:roundrect"), "href"),
    **dict.fromkeys(names("audio embed frame iframe image img input script source video"), "src"),
    "form": "action",
}

UNKNOWN_FONT = "color:unknown;font-size:medium;"
LINK_STYLE = "color:#00e;"
_DEFAULT_STYLES = {
    "datalist": "display:none;",
    "template": "display:none;",
    "table": UNKNOWN_FONT,  # where there is no doctype, and webmail may drop it
    **dict.fromkeys(("button", "select", "textarea"), UNKNOWN_FONT),
}
STYLED = NOT_TEXT | frozenset(_DEFAULT_STYLES)
MOST_CACHED, LONGEST_CACHED = 8192, 1000

_COLOR = re.compile(r"\s*+#?\w++(?:\([\d\s,.%]*+\))?\s*+")


# A parent's look, a tag, its style, and the colour and the background that its attributes give.
Styling = tuple[Look, str, str | None, str | None, str | None]


class _Looks(dict[Styling, tuple[Look, bool]]):
    """An element's look, and whether it parts words. A hit costs half of one in `lru_cache`."""

    def __missing__(self, styling: Styling) -> tuple[Look, bool]:
        found = _look(*styling)
        if len(self) >= MOST_CACHED:
            self.clear()
        if sum(map(len, filter(None, styling[1:]))) < LONGEST_CACHED:
            self[styling] = found
        return found


LOOKS = _Looks()


def in_unknown_font(look: Look) -> Look:
    return LOOKS[look, "span", UNKNOWN_FONT, None, None][0]


def _look(
    parent: Look, tag: str, style: str | None, color: str | None, background: str | None
) -> tuple[Look, bool]:
    if tag in NOT_TEXT or parent.is_gone:
        return GONE, False
    implied = _DEFAULT_STYLES.get(tag, "")
    for name, value in ("color", color), ("background-color", background):
        if value:
            implied += f"{name}:{value if _COLOR.fullmatch(value) else 'unknown'};"
    look, is_block = restyle(parent, implied + (style or ""))
    return look, tag in BLOCKS if is_block is None else is_block
