"""HTML as the text that a reader sees.

No tree is built: an HTML5 parser takes quadratic time and memory on hostile nesting, and each
pattern here passes over the text once.
"""

import html
import re

_UNSEEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|[!?][^>]*+>?|(script|style)\b.*?(?:</\1\s*+>|\Z))",
    re.IGNORECASE | re.DOTALL,
)
_BREAKING_TAG = re.compile(
    r"</?+(?=[abcdfhilopstu])(?:t[dhr]|br|p|div|li|table|title|h[1-6r]|img|option|center|[dou]l|d[dt]"
    r"|blockquote|pre|body|form|input|button|section|article|header|footer)\b[^>]*+>?",
    re.IGNORECASE,
)
_OTHER_TAG = re.compile(r"</?+[a-zA-Z][^>]*+>?")
_ENTITY = re.compile(r"&#?\w{1,32};?")


def without_code(markup: str) -> str:
    """Drop comments, declarations, scripts and style sheets."""
    return _UNSEEN.sub("", markup)


def visible_text(markup: str) -> str:
    """Drop the tags. Inline ones leave no gap, so `fr<b></b>ee` is one word."""
    text = _OTHER_TAG.sub("", _BREAKING_TAG.sub("\n", markup)).replace("&nbsp;", " ")
    # One entity at a time, since `unescape` raises on a number of thousands of digits.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
