"""What reading a container gives, and the ways in which it can fail."""

from dataclasses import dataclass

from mailtailor.mail.controls import without_controls

MIB = 1024**2
FOLDER_LENGTH = 200


@dataclass(slots=True)
class RawMessage:
    data: bytes
    folder: str | None
    source: str  # where it was, for reports


@dataclass(slots=True)
class Skipped:
    reason: str
    source: str
    on_purpose: bool = False  # nothing is wrong: it is a draft, say


Item = RawMessage | Skipped


class NotMail(ValueError):
    """The input holds no mail that can be read. The text says why, and what to do."""


class TooLarge(ValueError):
    """The input is past one of the `ContainerLimits`."""


class Damaged(Exception):
    """A container breaks off or is corrupt, so the rest of it is out of reach."""


@dataclass(frozen=True)
class ContainerLimits:
    message_bytes: int = 50 * MIB
    expanded_bytes: int = 16 * 1024 * MIB  # all that one file decompresses to
    entries: int = 250_000  # files and folders in one archive


def oversize(limits: ContainerLimits) -> str:
    return f"the message is larger than the limit of {limits.message_bytes:,} bytes"


def too_many_entries(limits: ContainerLimits) -> TooLarge:
    return TooLarge(f"the archive has more than {limits.entries:,} entries: split or unpack it")


def expands_too_far(limits: ContainerLimits) -> TooLarge:
    return TooLarge(
        f"the file expands to more than {limits.expanded_bytes:,} bytes: split or unpack it"
    )


def printable(name: str) -> str:
    """A name from a container, safe to store and show. The end of a long path says the most."""
    return without_controls(name[-FOLDER_LENGTH:])
