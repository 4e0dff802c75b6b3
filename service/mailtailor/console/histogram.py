"""A mailbox's scores as bars, split by verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mailtailor.profiles.summaries import Thresholds
from mailtailor.scoring.scorers import Verdict

BINS = 50


@dataclass(frozen=True)
class Bar:
    """A bin that a threshold runs through has two bars, and one stands on the other."""

    verdict: Verdict
    start: float
    count: int
    beneath: int


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    totals: dict[Verdict, int]
    top: int  # of the axis: round, and even so that its middle is whole
    width: float = 1 / BINS


def histogram_of(scores: Sequence[float], thresholds: Thresholds) -> Histogram:
    values = np.asarray(scores, float)
    ham, spam = values < thresholds.ham_below, values > thresholds.spam_above
    members: dict[Verdict, np.ndarray] = {"ham": ham, "unsure": ~ham & ~spam, "spam": spam}
    bars, stacked = [], np.zeros(BINS, int)
    for verdict, chosen in members.items():
        counts, edges = np.histogram(values[chosen], BINS, (0, 1))
        bars += [
            Bar(verdict, float(edges[i]), int(counts[i]), int(stacked[i]))
            for i in counts.nonzero()[0]
        ]
        stacked += counts
    totals = {verdict: int(chosen.sum()) for verdict, chosen in members.items()}
    return Histogram(bars, totals, _round_up(int(stacked.max())))


def _round_up(count: int) -> int:
    step = max(2, int(10 ** (len(str(count)) - 1)))
    return step * max(1, math.ceil(count / step))
