"""Text in any script, spelt so that a word is simply a run of word bytes."""

import re
import unicodedata
from functools import cache, lru_cache

from mailtailor.features.lookalikes import unmask
from mailtailor.mail.invisible import beyond_ascii, without_invisible

_SIGNS = "$!%"  # each is a word by itself, as other currency signs are
# ASCII letters in lower case, digits, signs and the bytes of other characters; zero for the rest.
_WORD_BYTES = bytes(
    ord(character.lower()) if character.isalnum() or character in _SIGNS else 0
    for character in map(chr, range(128))
) + bytes(range(128, 256))

# Latin letters, punctuation and signs, which are read the same whatever stands beside them.
_STAND_ALONE = frozenset(map(chr, [*range(0x80, 0x180), *range(0x2000, 0x20D0), 0x2122, 0xFFFD]))
_FEW = 32
# Other scripts cost fifty times what ASCII does. After this much of them, only ASCII gives words.
MOST_UNICODE_CHARACTERS = 40_000

# Short pieces, cut between words: most need no Unicode work, and NFKC is quadratic at worst.
_PIECE = re.compile(r".{1,150}\S{0,350}", re.DOTALL)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_UNSPACED = re.compile(
    "["
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3040-\u30ff\uac00-\ud7af"  # kana, Hangul
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "]+"
)


def tokenize(text: str) -> bytes:
    """The words of `text`, folded and in UTF-8, with zero bytes between them."""
    if not text.isascii():
        text = _tokenize_unicode(text)
    for sign in _SIGNS:
        if sign in text:
            text = text.replace(sign, f" {sign} ")
    return text.encode().translate(_WORD_BYTES)


def _tokenize_unicode(text: str) -> str:
    characters = set(beyond_ascii(text))
    if len(characters) <= _FEW and characters <= _STAND_ALONE:  # most European mail
        for character in characters:
            text = text.replace(character, _tokenize_character(character))
        return text
    pieces, left = [], MOST_UNICODE_CHARACTERS
    for piece in _PIECE.findall(text):
        if piece.isascii():
            pieces.append(piece)
        elif left > 0:
            pieces.append(spelt := _tokenize_piece(piece))
            left -= max(len(piece), len(spelt) // 3)  # pairs take three characters for one
        else:
            pieces.append(_BEYOND_ASCII.sub(" ", piece))
    return "".join(pieces)


@cache
def _tokenize_character(character: str) -> str:
    return _tokenize_piece(character)


def _tokenize_piece(piece: str) -> str:
    normal = unicodedata.normalize("NFKC", without_invisible(piece))
    plain = unmask(normal[: 3 * len(piece)])  # one character can become 18
    return _BEYOND_ASCII.sub(_tokenize_run, plain)


def _tokenize_run(run: re.Match[str]) -> str:
    return _UNSPACED.sub(_pairs, "".join(map(_fold, run[0])))


@lru_cache(maxsize=1 << 14)
def _fold(character: str) -> str:
    """Letters, numbers and combining marks belong to words; anything else separates them."""
    category = unicodedata.category(character)
    if category == "Sc":
        return f" {character} "
    return character.casefold() if category[0] in "LNM" else " "


def _pairs(run: re.Match[str]) -> str:
    characters = run[0]
    return f" {' '.join(map(str.__add__, characters, characters[1:])) or characters} "
