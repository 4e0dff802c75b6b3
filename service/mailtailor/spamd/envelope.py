"""The recipients, which Exim and spamass-milter write above the message that they ask about.

The protocol has room for only one user. A sender can write such fields too, so only those are read
that stand where the client puts its own.
"""

import re

USER = "x-envelope-to"  # ask under this name to have them read

_EXIM = re.compile(rb"From .*+\n(?:X-Envelope-From:.*+\n)?X-Envelope-To:.*+")
_MILTER = re.compile(
    rb"X-Envelope-From:.*+\nX-Envelope-To:.*+\nReceived:.*+\n(?:[ \t].*+\n)*+"
    rb"(?:X-Envelope-To:.*+\n)*+"
)
_RECIPIENTS = re.compile(rb"^X-Envelope-To:(.*)", re.MULTILINE)
_ADDRESS = re.compile(r'(?:"[^"]*+"|[^\s,<>"])++')
_MOST_BYTES = 2**19  # room for a thousand of the longest addresses


def recipients(message: bytes) -> list[str]:
    envelope = _EXIM.match(message, 0, _MOST_BYTES) or _MILTER.match(message, 0, _MOST_BYTES)
    values = _RECIPIENTS.findall(envelope[0]) if envelope else []
    return [name for value in values for name in _ADDRESS.findall(value.decode(errors="replace"))]


def is_from_milter(message: bytes) -> bool:
    return _MILTER.match(message, 0, _MOST_BYTES) is not None
