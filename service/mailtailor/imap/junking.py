"""Who put a message into Junk: its owner, or a filter. IMAP does not say, so it is inferred."""

import re
from enum import Enum, auto

from mailtailor.imap.account import Summary
from mailtailor.imap.history import Look, Record, State

CLOCK_SLACK_SECONDS = 3600  # between the mail server's clock and ours

_CALLED_SPAM = re.compile(rb"^X-Spam(?:-Flag|-Status)?: *Yes", re.IGNORECASE | re.MULTILINE)


class Filer(Enum):
    OWNER = auto()
    FILTER = auto()
    EITHER = auto()


def who_junked(summary: Summary, record: Record | None, last_look: Look | None) -> Filer | None:
    """For mail that has come into Junk since `last_look`. None if it was known as junk before.

    Many servers leave no mark on what they file, so only mail that has lain elsewhere counts
    as moved by its owner.
    """
    if record:
        return Filer.OWNER if record.state in (State.KEPT, State.NOTED) else None
    if _CALLED_SPAM.search(summary.header):
        return Filer.FILTER
    if last_look is None:
        return Filer.EITHER
    if summary.received and summary.received < last_look.began - CLOCK_SLACK_SECONDS:
        return Filer.OWNER
    return Filer.EITHER if last_look.missed_mail else Filer.FILTER
