"""What may stand before the first header line. Standard library only."""

import re

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:>?From (?![ \t]*:)[^\r\n]*+\s*+)?")


def header_start(raw: bytes) -> int:
    """The position after a byte-order mark, blank lines and an mbox separator."""
    preamble = _PREAMBLE.match(raw)
    return preamble.end() if preamble else 0
