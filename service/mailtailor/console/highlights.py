"""Finding the words of an explanation in the text that they came from."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from mailtailor.features.hashing import WORD_BYTES
from mailtailor.features.words import tokenize

LEVELS = 3
FAINTEST = 0.15  # of the strongest weight; anything less is left plain

# ASCII outside these separates words. Within a run, `tokenize` knows where words begin and end.
_RUN = re.compile(r"([$!%]|[0-9A-Za-z\x80-\U0010ffff]+)")


class Piece(NamedTuple):
    """`level` runs from 0, for plain text, to `LEVELS`."""

    text: str
    weight: float = 0
    level: int = 0


def highlight(text: str, weights: Mapping[str, float], strongest: float) -> list[Piece]:
    """The pieces join up to `text`."""
    pieces = []
    for run in _RUN.split(text):
        for weight, group in groupby(_weighed(run, weights), lambda pair: pair[1]):
            share = min(1, abs(weight) / strongest) if weight else 0
            level = 0 if share < FAINTEST else min(LEVELS, 1 + int(share * LEVELS))
            pieces.append(Piece("".join(character for character, _ in group), weight, level))
    return pieces


def _weighed(run: str, weights: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """Each character with the weight of its word. Where words overlap, as in CJK, the stronger."""
    found, lowered, position = [0.0] * len(run), run.lower(), 0
    for spelt in filter(None, tokenize(run).split(b"\0")):
        word, weight = spelt.decode(), weights.get(spelt[:WORD_BYTES].decode(errors="ignore"), 0)
        if (start := lowered.find(word, position)) >= 0:
            span, position = range(start, min(start + len(word), len(run))), start + 1
        else:  # it is disguised, or spelt otherwise than it is written
            span = range(position, min(position + 2 * len(word), len(run)))
        for place in span:
            found[place] = max(found[place], weight, key=abs)
    return zip(run, found, strict=True)
