"""Telling what a file is from its first bytes."""

import re
from enum import Enum

from mailtailor.mail.containers.items import NotMail
from mailtailor.mail.foreign import describe_foreign
from mailtailor.mail.preamble import OUTLOOK_BANNER

HEAD_BYTES = 1024
LEADING_BLANKS = rb"(?:\xef\xbb\xbf)?[\r\n]*"  # as editors and scripts leave them
HEADER_NAME = rb"[A-Za-z][A-Za-z0-9_.-]*[ \t]*:"


class Format(Enum):
    MBOX = "mbox"
    EMLX = "emlx"
    GZIP = "gzip"
    BZIP2 = "bzip2"
    XZ = "xz"
    ZIP = "zip"
    TAR = "tar"
    MESSAGE = "message"
    UNKNOWN = "unknown"


COMPRESSED = (Format.GZIP, Format.BZIP2, Format.XZ)
ARCHIVES = (Format.ZIP, Format.TAR)

_SIGNATURES = {
    Format.TAR: rb"(?=[^\n]{100}[0-7 \0]{8}).{257}ustar(?:\0|  \0)",
    Format.MESSAGE: LEADING_BLANKS + rb"(?:%s)?" % OUTLOOK_BANNER + HEADER_NAME,
    Format.MBOX: LEADING_BLANKS + rb"From[ \r\n]",
    Format.EMLX: rb"[0-9]{1,12} *\r?\n" + HEADER_NAME,
    Format.GZIP: rb"\x1f\x8b",
    Format.XZ: rb"\xfd7zXZ\0",
    Format.ZIP: rb"PK(?:\x03\x04|\x05\x06)",
}
# bzip2 starts with letters, which a colon may follow by chance, so it is tried before a header.
_SIGNATURES = {Format.BZIP2: rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"} | _SIGNATURES
_FORMAT = re.compile(
    b"|".join(b"(?P<%s>%s)" % (kind.name.encode(), sign) for kind, sign in _SIGNATURES.items()),
    re.DOTALL,
)


def identify(head: bytes) -> Format:
    """The format of a file that starts with `head`. Raises NotMail for those known not to be."""
    if (match := _FORMAT.match(head)) and match.lastgroup:
        return Format[match.lastgroup]
    if len(head) < HEAD_BYTES and not head.removeprefix(b"\xef\xbb\xbf").strip():
        raise NotMail("it is empty: expected a message, an mbox, or a zip or tar of them")
    if description := describe_foreign(head):
        raise NotMail(f"it is {description}")
    return Format.UNKNOWN


def may_expand(head: bytes) -> bool:
    """Whether a file that starts so can hold far more than its size."""
    match = _FORMAT.match(head)
    return bool(match and match.lastgroup and Format[match.lastgroup] in (*COMPRESSED, *ARCHIVES))


def unwrap_emlx(data: bytes) -> bytes:
    """Apple Mail writes a line with the message's length, the message and a property list."""
    length, _, rest = data.partition(b"\n")
    # The length is wrong once a tool has changed the line ends; the list's place is not.
    end = rest.rfind(b"<?xml")
    if end >= 0 and b"<plist" in rest[end:] and rest.rstrip().endswith(b"</plist>"):
        return rest[:end]
    return rest[: int(length)]
