"""What may stand before the first header line. Standard library only."""

import re

OUTLOOK_BANNER = rb"(?i:Microsoft Mail Internet Headers Version) [\d.]++\s*+"

_PREAMBLE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:>?From (?![ \t]*:)[^\r\n]*+\s*+)?(?:%s)?" % OUTLOOK_BANNER
)


def header_start(raw: bytes) -> int:
    """The position after a byte-order mark, blank lines, an mbox separator and Outlook's banner."""
    preamble = _PREAMBLE.match(raw)
    return preamble.end() if preamble else 0
