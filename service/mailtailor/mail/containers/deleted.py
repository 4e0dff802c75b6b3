"""Marks on mail that its owner has moved or deleted, but that still lies in its old folder."""

import re

_END_OF_HEADER = re.compile(rb"\n\r?\n")
_LONGEST_HEADER = 64 * 1024

# Windows allows no colon in a name, so programs write ";2,", "!2,", "_2," and more for ":2,".
_MAILDIR_FLAGS = re.compile(r"2,([A-Za-z]*+)(?!=)")

_THUNDERBIRD_SEPARATOR = re.compile(rb"From (?:- |\r?\n)")
_THUNDERBIRD_HEADER = re.compile(rb"(?:(?:X-Account-Key|X-UIDL):.*\n)*X-Mozilla-Status:")
_MOZILLA_STATUS = re.compile(
    rb"^X-Mozilla-Status: *([0-9a-f]{4})\s*?\n(?:X-Mozilla-Status2: *([0-9a-f]{8}))?",
    re.IGNORECASE | re.MULTILINE,
)
_EXPUNGED, _IMAP_DELETED = 0x8, 0x200000  # of Thunderbird's nsMsgMessageFlags

_MBOX_DELETED = re.compile(rb"\nX-Status: *[A-Z]*D")
_EMLX_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})</integer>")
_EMLX_DELETED = 0x2


def maildir_flags(name: str) -> str:
    """The letters at the end of a Maildir file's name, such as T for trashed."""
    return "".join(_MAILDIR_FLAGS.findall(name)[-1:])


def deleted_in_thunderbird(separator: bytes, message: bytes) -> bool:
    """A sender can write these headers too, so they count only where Thunderbird puts its own."""
    if not (_THUNDERBIRD_SEPARATOR.match(separator) or _THUNDERBIRD_HEADER.match(message)):
        return False
    status = _MOZILLA_STATUS.search(message, 0, _header_end(message))
    flags = int(status[1], 16) | int(status[2] or b"0", 16) if status else 0
    return bool(flags & (_EXPUNGED | _IMAP_DELETED))


def deleted_in_mbox(message: bytes) -> bool:
    """As Dovecot, Mutt and Alpine mark it."""
    return _MBOX_DELETED.search(b"\n" + message[: _header_end(message)]) is not None


def deleted_in_apple_mail(emlx: bytes) -> bool:
    flags = _EMLX_FLAGS.search(emlx, max(emlx.rfind(b"<plist"), 0))
    return bool(flags and int(flags[1]) & _EMLX_DELETED)


def _header_end(message: bytes) -> int:
    blank = _END_OF_HEADER.search(message, 0, _LONGEST_HEADER)
    return blank.end() if blank else _LONGEST_HEADER
