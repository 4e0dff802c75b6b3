"""Text in any script, spelt so that a word is simply a run of word bytes."""

import re
import unicodedata
from functools import lru_cache

# ASCII letters in lower case, digits and the bytes of other characters; zero for all the rest.
_WORD_BYTES = bytes(
    ord(chr(byte).lower()) if chr(byte).isalnum() else 0 for byte in range(128)
) + bytes(range(128, 256))

# NFKC is quadratic in a run of combining marks, so it gets short pieces, cut between words.
_PIECE = re.compile(r".{1,400}\S{0,100}", re.DOTALL)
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


def spell(text: str) -> bytes:
    """The words of `text`, folded and in UTF-8, with zero bytes between them."""
    if not text.isascii():
        pieces = _PIECE.findall(_INVISIBLE.sub("", text))
        normal = "".join([unicodedata.normalize("NFKC", piece) for piece in pieces])
        # One character can expand to eighteen.
        text = _BEYOND_ASCII.sub(_spell_run, normal[: 2 * len(text) + 100])
    return text.encode().translate(_WORD_BYTES)


def _spell_run(run: re.Match[str]) -> str:
    return _UNSPACED.sub(_pairs, "".join(map(_fold, run[0])))


@lru_cache(maxsize=1 << 14)
def _fold(character: str) -> str:
    """Letters, numbers and combining marks belong to words; anything else separates them."""
    return character.casefold() if unicodedata.category(character)[0] in "LNM" else " "


def _pairs(run: re.Match[str]) -> str:
    characters = run[0]
    return f" {' '.join(map(str.__add__, characters, characters[1:])) or characters} "
