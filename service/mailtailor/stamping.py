"""A verdict in SpamAssassin's terms: points, and X-Spam-* headers. Standard library only."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from mailtailor import __version__
from mailtailor.mail.preamble import header_start

LEAST_POINTS, REQUIRED_POINTS, MOST_POINTS = -5.0, 5.0, 10.0
TRACE_HEADER = "X-Spam-Mailtailor"

_BLANK_LINE = re.compile(rb"\n\r?\n")
_STAMP, _OUR_TRACE = (
    re.compile(rb"^%s.*+(?:\n[ \t].*+)*+\n?" % name, re.IGNORECASE | re.MULTILINE)
    for name in (b"X-Spam-", TRACE_HEADER.encode())
)
_WATCHING = "watch_only"


class Rating(NamedTuple):
    verdict: str
    points: float  # in whole tenths
    model: str
    trace: str = ""  # what leads from the message to its record

    @classmethod
    def of(cls, verdict: str, score: float, spam_threshold: float, model: str) -> Self:
        """The score stretched so that its threshold falls on 5.0, which only spam reaches."""
        if verdict == "spam":
            share = (score - spam_threshold) / (1 - spam_threshold)
            points = REQUIRED_POINTS + (MOST_POINTS - REQUIRED_POINTS) * max(share, 0)
        else:
            share = score / spam_threshold
            points = LEAST_POINTS + (REQUIRED_POINTS - LEAST_POINTS) * share
            points = min(points, REQUIRED_POINTS - 0.1)
        return cls(verdict, round(points * 10) / 10, model)

    @classmethod
    def of_item(cls, item: Mapping[str, Any]) -> Self:
        """Of a scored item, as the API gives it."""
        watched = item.get("watched_verdict")
        trace = f"id={item['id']}; verdict={watched or item['verdict']}; reason={item['reason']}"
        if watched:
            return cls(_WATCHING, 0.0, item["model"], f"{trace}; watch-only")
        rating = cls.of(item["verdict"], item["score"], item["spam_threshold"], item["model"])
        return rating._replace(trace=trace)

    @property
    def is_spam(self) -> bool:
        return self.verdict == "spam"

    @property
    def symbol(self) -> str:
        return f"MAILTAILOR_{self.verdict.upper()}"


UNREADABLE = Rating("unreadable", 0.0, "no")


def stamp(message: bytes, rating: Rating, trace_header: str = TRACE_HEADER) -> bytes:
    """The message with our X-Spam-* headers in place of any that it came with.

    In watch-only mode, the filter that the site still relies on keeps its own.
    """
    start = header_start(message)  # headers put higher would turn the real ones into a body
    line_end = _line_end(message, start)
    lines = message.replace(b"\r", b"\n") if line_end == b"\r" else message
    blank = _BLANK_LINE.search(lines, start)
    head = lines[start : blank.end() if blank else None]

    headers = _headers(rating, trace_header)
    pieces = [message[:start], *(header.encode() + line_end for header in headers)]
    kept_from = start
    for old in (_OUR_TRACE if rating.verdict == _WATCHING else _STAMP).finditer(head):
        pieces.append(message[kept_from : start + old.start()])
        kept_from = start + old.end()
    return b"".join([*pieces, message[kept_from:]])


def is_stamped_as_spam(message: bytes) -> bool:
    """Whether its header holds our verdict of spam, from `stamp` or from Rspamd."""
    blank = _BLANK_LINE.search(message)
    return message.find(b"MAILTAILOR_SPAM", 0, blank.start() if blank else None) >= 0


def _headers(rating: Rating, trace_header: str) -> Iterator[str]:
    if rating.trace:
        yield f"{trace_header}: {rating.trace}"
    if rating.verdict == _WATCHING:
        return
    yield f"X-Spam-Checker-Version: mailtailor {__version__} ({rating.model} model)"
    if rating.is_spam:  # spamass-milter can reject on any value, even NO
        yield "X-Spam-Flag: YES"
    yield f"X-Spam-Level: {'*' * int(rating.points)}"
    yield (
        f"X-Spam-Status: {'Yes' if rating.is_spam else 'No'}, score={rating.points} "
        f"required={REQUIRED_POINTS} tests={rating.symbol} autolearn=no version={__version__}"
    )


def _line_end(message: bytes, start: int) -> bytes:
    text = message.rstrip()
    if b"\n" not in text and b"\r" in text:
        return b"\r"
    first_line = message[start : message.find(b"\n", start) + 1]
    return b"\r\n" if first_line.endswith(b"\r\n") else b"\n"
