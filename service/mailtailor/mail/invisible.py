"""Characters that take no room, and so can split a word or a host for a program alone."""

import re

_ASCII = bytes(range(128))

# Unicode's default ignorable code points.
_INVISIBLE = re.compile(
    r"[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def beyond_ascii(text: str) -> str:
    """Its other characters. They are mostly few, and quicker to search than the whole."""
    return text.encode().translate(None, _ASCII).decode()


def without_invisible(text: str) -> str:
    if text.isascii() or not _INVISIBLE.search(beyond_ascii(text)):
        return text
    return _INVISIBLE.sub("", text)
