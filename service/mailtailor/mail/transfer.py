"""Transfer encodings, decoded as far as they go."""

import binascii
import re
import string
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

Encoding = Literal["base64", "quoted-printable"]

NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
MAX_CHUNKS = 1 << 17

_PROSE_LINE = re.compile(rb"\n(?:[-_]|https?:|[^ \n]++ ++\S)")
_BASE64_LINES = re.compile(
    rb"\n[A-Za-z0-9+/=]{40,}+\r?(?:\n[A-Za-z0-9+/=]++\r?(?=\n|\Z))*+(?=\n|\Z)"
)


def encoding_of(fields: Mapping[bytes, bytes]) -> Encoding | None:
    return _encoding(fields.get(b"content-transfer-encoding", b""))


@lru_cache(maxsize=64)
def _encoding(value: bytes) -> Encoding | None:
    declared = value.lower()
    if declared.startswith(b"quoted-printable"):
        return "quoted-printable"
    return "base64" if declared.startswith(b"base64") else None


def decode_body(body: bytes, encoding: Encoding) -> bytes:
    if encoding == "quoted-printable":
        return binascii.a2b_qp(body)
    if prose := _PROSE_LINE.search(b"\n" + body):
        # A mailing list's footer, or a line that is there to make filters stop.
        before = body[: prose.start()]
        if not before.strip():
            return body  # it was never encoded
        body = b"".join([before, *_BASE64_LINES.findall(body, prose.start())])
    return from_base64(body)


def from_base64(encoded: bytes) -> bytes:
    """Padding ends a chunk and not the text: some programs encode each line by itself."""
    chunks = encoded.translate(None, NOT_BASE64).replace(b"==", b"=").split(b"=", MAX_CHUNKS)
    return b"".join(
        [
            binascii.a2b_base64((chunk[:-1] if len(chunk) % 4 == 1 else chunk) + b"==")
            for chunk in chunks[:MAX_CHUNKS]
        ]
    )
