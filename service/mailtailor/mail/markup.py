"""HTML as the text that a reader sees.

No tree is built: an HTML5 parser takes quadratic time and memory on hostile nesting, and each
pattern here passes over the text once.
"""

import html
import re
from functools import lru_cache
from itertools import repeat

_UNSEEN = re.compile(
    r"<(?:!(?=--).*?(?:--!?>|\Z)|[!?][^>]*+>?|(script|style)\b.*?(?:</\1[^>]*+>?|\Z))",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*+)[^>]*+>?")
_ENTITY = re.compile(r"&#?\w{1,32};?")  # bounded: `unescape` raises on thousands of digits
_GAPS = dict.fromkeys(
    re.findall(
        r"\w+",
        "article blockquote body br button center dd div dl dt footer form h1 h2 h3 h4 h5 h6 "
        "header hr img input li ol option p pre section table td th title tr ul",
    ),
    "\n",
)
_unescape = lru_cache(maxsize=1024)(html.unescape)


def without_code(markup: str) -> str:
    """Drop comments, declarations, scripts and style sheets."""
    return _UNSEEN.sub("", markup)


def visible_text(markup: str) -> str:
    """Drop the tags. Inline ones leave no gap, so `fr<b></b>ee` is one word."""
    pieces = _TAG.split(markup)
    pieces[1::2] = map(_GAPS.get, map(str.lower, pieces[1::2]), repeat(""))
    text = "".join(pieces).replace("&nbsp;", " ")
    return _ENTITY.sub(lambda entity: _unescape(entity[0]), text)
