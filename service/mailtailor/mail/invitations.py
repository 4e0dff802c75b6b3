"""What a mail program shows of an iCalendar part (RFC 5545)."""

import re
from collections.abc import Iterator

from mailtailor.mail.charsets import decode

MAX_PROPERTIES = 1000

_FOLD = re.compile(rb"\r?\n[ \t]")
_SHOWN = re.compile(
    r"\n(summary|description|location|comment|url|conference|attach|x-alt-desc)"
    r'(?:;(?:[^":\n]|"[^"\n]*+")*+)?:(.*)',
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"\\([nN,;\\])")


def shown_properties(calendar: bytes, codec: str | None) -> Iterator[tuple[str, bool]]:
    """Each text, and whether it is HTML."""
    unfolded = decode(_FOLD.sub(b"", calendar), codec)  # a fold may split a character
    for _, found in zip(range(MAX_PROPERTIES), _SHOWN.finditer(unfolded), strict=False):
        name, value = found[1].lower(), found[2].rstrip("\r")
        if name != "attach" or "://" in value:  # a link, and not a file in base64
            yield _ESCAPE.sub(_unescaped, value), name == "x-alt-desc"


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] in "nN" else escape[1]
