"""Text in any script, spelt so that a word is simply a run of word bytes."""

import re
import unicodedata
from functools import lru_cache

_SIGNS = "$!%"  # each is a word by itself, as other currency signs are
# ASCII letters in lower case, digits, signs and the bytes of other characters; zero for the rest.
_WORD_BYTES = bytes(
    ord(character.lower()) if character.isalnum() or character in _SIGNS else 0
    for character in map(chr, range(128))
) + bytes(range(128, 256))

# Short pieces, cut between words: most need no Unicode work, and NFKC is quadratic at worst.
_PIECE = re.compile(r".{1,150}\S{0,350}", re.DOTALL)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e01ef]"
)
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
        pieces = _PIECE.findall(text)
        text = "".join([piece if piece.isascii() else _tokenize_piece(piece) for piece in pieces])
    for sign in _SIGNS:
        text = text.replace(sign, f" {sign} ")
    return text.encode().translate(_WORD_BYTES)


def _tokenize_piece(piece: str) -> str:
    normal = unicodedata.normalize("NFKC", _INVISIBLE.sub("", piece))
    return _BEYOND_ASCII.sub(_tokenize_run, normal[: 3 * len(piece)])  # one character can become 18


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
