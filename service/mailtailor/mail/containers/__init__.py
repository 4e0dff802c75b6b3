"""Mailboxes, archives and folders in; the bytes of one message after another out."""

from mailtailor.mail.containers.items import (
    ContainerLimits,
    NotMail,
    RawMessage,
    Skipped,
    TooLarge,
)
from mailtailor.mail.containers.mbox import write_mbox
from mailtailor.mail.containers.paths import read_path
from mailtailor.mail.containers.streams import read_single, read_stream

__all__ = [
    "ContainerLimits",
    "NotMail",
    "RawMessage",
    "Skipped",
    "TooLarge",
    "read_path",
    "read_single",
    "read_stream",
    "write_mbox",
]
