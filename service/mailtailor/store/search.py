"""Searching text for words, in any order and any letter case.

SQLite knows the cases of ASCII only, and PostgreSQL those of its locale. So a word becomes a
regular expression that lists the spellings of each letter, which both read alike.
"""

import re
from collections import defaultdict
from functools import cache, reduce
from unicodedata import normalize

from sqlalchemy import ColumnElement, and_, true

_END_OF_CASED_LETTERS = 0x1F000


def has_words(search: str, *columns: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether each word of `search` is part of one of the columns."""
    text = reduce(lambda left, right: left + " " + right, columns)
    # Logs and mail programs write `"Name" <address>`, and those marks aren't stored.
    words = [word.strip('"<>') or word for word in normalize("NFC", search).split()]
    return and_(true(), *(text.regexp_match(_pattern(word)) for word in words))


def _pattern(word: str) -> str:
    """`Maß` gives, in short, `(m|M)(a|A)((s|S)(s|S)|ß|ẞ)`."""
    pattern = ""
    for piece in _pieces().findall(_folded(word)):
        apart = ["".join(_either(_spellings(letter)) for letter in piece)] if piece[1:] else []
        pattern += _either([*apart, *_spellings(piece)])
    return pattern


def _either(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _spellings(folded: str) -> list[str]:
    """An accent may be stored as part of its letter, or after it."""
    letters = [folded, *_letters_by_folding().get(folded, [])]
    return sorted({re.escape(form) for c in letters for form in (c, normalize("NFD", c))})


def _folded(text: str) -> str:
    """Through upper case, so that Turkish's dotted and dotless i are both an i."""
    return text.upper().casefold().replace("i\N{COMBINING DOT ABOVE}", "i")


@cache
def _letters_by_folding() -> dict[str, list[str]]:
    letters = defaultdict(list)
    for letter in map(chr, range(_END_OF_CASED_LETTERS)):
        if letter != (folded := _folded(letter)):
            letters[folded].append(letter)
    return dict(letters)


@cache
def _pieces() -> re.Pattern[str]:
    """What one letter folds to: mostly one character, but `ss` for `ß`."""
    longest_first = sorted((f for f in _letters_by_folding() if f[1:]), key=len, reverse=True)
    return re.compile("|".join([*longest_first, "."]))
