"""What may stand inside a header field: encoded words, comments and parameters."""

import binascii
import re
from itertools import groupby
from urllib.parse import unquote_to_bytes

from mailtailor.mail.charsets import codec_named, decode
from mailtailor.mail.transfer import from_base64

_ENCODED_WORD = re.compile(rb"=\?([^?\s]*+)\?([bq])\?(.*?)\?=(?:\s++(?==\?))?", re.IGNORECASE)
_COMMENT_SYNTAX = re.compile(rb'(\\.|["()])')
_PARAMETER = re.compile(
    rb"""\( [^()]*+ \)  # a comment
    | (?<![\w-]) ([\w-]++) (?:\*(\d{1,3}))? (\*)? \s*+ = \s*+
      (?: " ((?:[^"\\]|\\.)*+) "? | ([^\s;"]*+ (?:\s++ [^\s;"=(]++ (?![^\s;]))*+) )""",
    re.VERBOSE,
)
_QUOTED_PAIR = re.compile(rb'\\(["\\])')


def decode_words(value: bytes) -> str:
    """RFC 2047. Neighbours in one charset are decoded together: a character may span them."""
    pieces: list[tuple[str | None, bytes]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        if word.start() > position:
            pieces.append((None, value[position : word.start()]))
        charset, encoding, text = word.groups()
        data = from_base64(text) if encoding in b"bB" else binascii.a2b_qp(text, header=True)
        pieces.append((codec_named(charset), data))
        position = word.end()
    pieces.append((None, value[position:]))
    return "".join(
        _text(b"".join(data for _, data in run), codec)
        for codec, run in groupby(pieces, key=lambda piece: piece[0])
    ).replace("\ufeff", "")


def without_comments(value: bytes) -> bytes:
    """Comments nest, and may stand even inside an address. One left open is no comment."""
    if value.find(b"(") < 0:
        return value
    kept: list[bytes] = []
    opened: list[int] = []
    is_quoted = False
    for token in _COMMENT_SYNTAX.split(value):
        if token == b")" and opened:
            del kept[opened.pop() :]
            continue
        if token == b"(" and not is_quoted:
            opened.append(len(kept))
        elif token == b'"' and not opened:
            is_quoted = not is_quoted
        kept.append(token)
    return b"".join(kept)


def read_parameters(value: bytes) -> dict[bytes, bytes]:
    """By name in lower case, with RFC 2231's sections joined and their escapes undone."""
    plain: dict[bytes, bytes] = {}
    sections: dict[bytes, dict[int, bytes]] = {}
    for name, number, star, quoted, bare in _PARAMETER.findall(value):
        text = _QUOTED_PAIR.sub(rb"\1", quoted) if b"\\" in quoted else quoted or bare
        if not number and not star:
            plain.setdefault(name.lower(), text)
            continue
        index = int(number or 0)
        if star:  # the first section starts with charset'language'
            text = unquote_to_bytes(text if index else text.split(b"'", 2)[-1])
        sections.setdefault(name.lower(), {}).setdefault(index, text)
    for name, found in sections.items():
        plain[name] = b"".join(found[index] for index in sorted(found))
    return plain


def _text(data: bytes, codec: str | None) -> str:
    if codec:
        return decode(data, codec)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")
