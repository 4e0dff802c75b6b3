"""Words that are spelt with look-alike letters, read as the words that they imitate.

Which letters look alike is Unicode's data: its confusables (UTS #39) and the letters' names.
"""

import re
import string
import unicodedata
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from confusable_homoglyphs.confusables import confusables_data

_LATIN = "LATIN"
_ALPHABETS = {  # the other scripts whose words are imitated, by the letters in everyday use
    "CYRILLIC": [*map(chr, range(0x410, 0x450)), *"\u0401\u0451\u0406\u0456"],
    "GREEK": [*map(chr, range(0x391, 0x3CA))],
}
_HONEST = "\u0131\u03bc"  # the Turkish dotless i, and mu, which is also the prefix micro
_STYLED = re.compile(
    r"(?:LATIN (?:CAPITAL )?LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) ([A-Z])"
)
_STYLED_BLOCKS = ((0x250, 0x2B0), (0x1D00, 0x1D80), (0xA720, 0xA800), (0x1F150, 0x1F18A))

# Beyond the Latin letters of European languages; not punctuation, and no script without spaces.
_SUSPECT = re.compile(
    r"[\u0180-\u02af\u0370-\u0dff\u10a0-\u177f\u1d00-\u1dbf\u2c60-\u2d7f\ua4d0-\uabbf"
    r"\U00010000-\U00016fff\U0001f150-\U0001f189]"
)
_WORD = re.compile(r"([^\W\d_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uac00-\ud7af]+)")
_LONGEST_WORD = 40


class _Word(NamedTuple):
    script: str | None  # None if it mixes several
    readings: dict[str, str]  # how it is spelt in each script that it could pass for


def unmask(passage: str) -> str:
    """A word that mixes scripts is put into one that has look-alikes for all its letters.

    The other words of the passage, a sentence or two in NFKC, settle which if several have. A word
    in one script stays, unless it could be Latin and stands among disguised Latin words only.
    """
    if not _SUSPECT.search(passage):
        return passage
    pieces = _WORD.split(passage.translate(_styled_letters()))
    words = [_analyse(word[:_LONGEST_WORD]) for word in pieces[1::2]]
    if all(word.script or not word.readings for word in words):
        return "".join(pieces)
    votes = Counter(next(iter(word.readings)) for word in words if len(word.readings) == 1)
    has_disguised_latin = any(not word.script and _LATIN in word.readings for word in words)
    for index, (script, readings) in zip(range(1, len(pieces), 2), words, strict=True):
        if not script and readings:
            pieces[index] = readings[max(readings, key=votes.__getitem__)]
        elif script and has_disguised_latin and not votes[script] and _LATIN in readings:
            pieces[index] = readings[_LATIN]
    return "".join(pieces)


@lru_cache(maxsize=1 << 14)
def _analyse(word: str) -> _Word:
    scripts = [_script(letter) for letter in word]
    readings = {}
    for target, twins in _twins().items():
        # One Greek letter beside a Latin one is a formula, and imitates no Greek word.
        if target == _LATIN or scripts.count(target) > (target == "GREEK"):
            letters = [
                letter if script == target else twins.get(letter, "")
                for letter, script in zip(word, scripts, strict=True)
            ]
            if all(letters):
                readings[target] = "".join(letters)
    return _Word(scripts[0] if len(set(scripts)) == 1 else None, readings)


@lru_cache(maxsize=1 << 12)
def _script(letter: str) -> str:
    return unicodedata.name(letter, "UNNAMED").partition(" ")[0]


@cache
def _styled_letters() -> dict[int, str]:
    """Latin letters that only ever stand for plain ones, such as small capitals."""
    table = {
        ord(letter): plain for letter, plain in _latin_twins().items() if _script(letter) == _LATIN
    }
    for block in _STYLED_BLOCKS:
        for code in range(*block):
            if styled := _STYLED.fullmatch(unicodedata.name(chr(code), "")):
                table[code] = styled[1].lower()
    return table


@cache
def _twins() -> dict[str, dict[str, str]]:
    """For each script that is imitated, the letter of it that a foreign letter looks like."""
    latin = _latin_twins()
    twins = {_LATIN: latin}
    for script, alphabet in _ALPHABETS.items():
        # Of several letters with one twin, the first that Unicode lists as confusable.
        ranked = sorted(latin.keys() & alphabet, key=lambda c: (c not in _confusable_letters(), c))
        own = {latin[letter]: letter for letter in reversed(ranked)}
        twins[script] = own | {
            letter: own[plain] for letter, plain in latin.items() if plain in own
        }
    return twins


@cache
def _latin_twins() -> dict[str, str]:
    twins = dict(_confusable_letters())
    for alphabet in _ALPHABETS.values():
        for letter in alphabet:  # small letters that are shaped like their capitals
            if letter not in twins and letter.upper() in twins:
                twins[letter] = twins[letter.upper()].lower()
    for letter in map(chr, range(0x386, 0x460)):  # the same with accents
        decomposed = unicodedata.normalize("NFD", letter)
        base, marks = decomposed[0], decomposed[1:]
        if marks and base in twins:
            twins[letter] = unicodedata.normalize("NFC", twins[base] + marks)
    return {letter: plain for letter, plain in twins.items() if letter not in _HONEST}


@cache
def _confusable_letters() -> dict[str, str]:
    """Each letter beyond Latin Extended-A that Unicode lists beside an ASCII letter."""
    found: dict[str, str] = {}
    for written, similar in confusables_data.items():
        letter = unicodedata.normalize("NFKC", written.strip("\u200e"))
        if len(letter) != 1 or letter < "\u0180" or not letter.isalpha():
            continue
        for other in similar:
            plain = other["c"].rstrip("\u0329")  # eta is listed as an n with a tail
            if len(plain) == 1 and plain in string.ascii_letters:
                plain = "I" if plain == "l" and letter.isupper() else plain  # listed as one shape
                if letter == written or letter not in found:
                    found[letter] = plain
    return found
