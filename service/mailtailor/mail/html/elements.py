"""What an element's name and attributes mean for its text, as browsers have it."""

import re
from functools import lru_cache

from mailtailor.mail.html.visibility import GONE, Look, restyle

BLOCKS = frozenset(
    re.findall(
        r"\w+",
        "address article aside blockquote body br button caption center dd details dir div dl dt "
        "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr img input legend li "
        "main marquee menu nav ol option p pre section select summary table td textarea th tr ul",
    )
)
# Their content is code, or is not shown with the message.
NOT_TEXT = frozenset({"script", "style", "title", "iframe", "noembed", "noframes"})

_OWN_TEXT_STYLE = "color:unknown;font-size:medium;"
_DEFAULT_STYLES = {
    "a": "color:#00e;",
    "datalist": "display:none;",
    "template": "display:none;",
    "table": _OWN_TEXT_STYLE,  # where there is no doctype, and webmail may drop it
    **dict.fromkeys(("button", "select", "textarea"), _OWN_TEXT_STYLE),
}
# libxml2 takes what follows these for their content, which they cannot have.
_EMPTY = frozenset({"bgsound", "embed", "image", "keygen", "source", "track", "wbr"})
_HAVE_BACKGROUNDS = frozenset({"body", "table", "tbody", "thead", "tfoot", "tr", "td", "th"})
_COLOR = re.compile(r"\s*+#?\w++(?:\([\d\s,.%]*+\))?\s*+")

STYLED_TAGS = NOT_TEXT | frozenset(_DEFAULT_STYLES)
LONGEST_CACHED = 1000


def look_of(parent: Look, tag: str, style: str, ink: str, paint: str) -> tuple[Look, bool]:
    """An element's look, and whether it parts words. The colours are its attributes'."""
    if tag in NOT_TEXT or parent.is_gone:
        return GONE, False
    implied = _DEFAULT_STYLES.get(tag, "")
    if ink and tag in ("font", "body"):
        implied += f"color:{ink if _COLOR.fullmatch(ink) else 'unknown'};"
    if paint and tag in _HAVE_BACKGROUNDS:
        implied += f"background-color:{paint if _COLOR.fullmatch(paint) else 'unknown'};"
    if tag in _EMPTY or not (implied or style):
        return parent, tag in BLOCKS
    look, is_block = restyle(parent, implied + style)
    return look, tag in BLOCKS if is_block is None else is_block


cached_look_of = lru_cache(maxsize=8192)(look_of)
