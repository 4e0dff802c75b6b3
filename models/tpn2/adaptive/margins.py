"""One margin from two opinions, so that only mail that both call spam passes the threshold."""

import numpy as np
from numpy.typing import ArrayLike

from tpn2._base import Floats

FAMILIAR = 0.3  # the share of known words from which a margin counts in full
UNSAID_WORDS = 4  # counted as unknown in every message, so that two words never settle a verdict


def milder(personal: ArrayLike, evidence: ArrayLike, leak: float, support: float = 0) -> Floats:
    """The lower of two margins, each measured from its own threshold.

    Missing evidence counts only by the share `leak`. That keeps a message under the threshold, and
    leaves the ranking to the personal model, which is better at it. The share `support` of any
    evidence to spare is added to the personal margin, since missed spam was learnt there as ham.
    """
    spare, missing = np.maximum(evidence, 0), np.minimum(evidence, 0)
    return np.asarray(np.minimum(np.add(personal, support * spare), spare + leak * missing))


def familiarity(known_words: ArrayLike, words: ArrayLike) -> Floats:
    """1 for a message with enough known words, falling to 0 for one with none.

    Models of release 1.0 multiply each margin by this.
    """
    share = np.asarray(known_words) / (np.asarray(words) + UNSAID_WORDS)
    return np.asarray(np.minimum(share / FAMILIAR, 1) ** 2)
