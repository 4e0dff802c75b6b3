"""A mailbox's spamminess as bars, split by verdict."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import get_args

from mailtailor.console.charts import BarChart, Column, Tick, bar_chart
from mailtailor.profiles.summaries import Thresholds
from mailtailor.reports.rendering import signed
from mailtailor.reports.spamminess import margin_of, of_margin, spamminess
from mailtailor.scoring.scorers import LABEL_TERMS, WIDEST_THRESHOLD, Verdict

MOST_BINS = 60
BINS_BETWEEN_TICKS = 10
FEWEST_BINS_BEYOND = 8  # each threshold, where its name is written
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class Histogram:
    """`ham_below` and `spam_above` are the thresholds' places in the chart."""

    chart: BarChart
    totals: dict[Verdict, int]
    ham_below: float
    spam_above: float


def histogram_of(scores: Sequence[float], thresholds: Thresholds) -> Histogram:
    """A message that a label or its sender decided stands where its words alone would put it."""
    zero = margin_of(thresholds.spam_above)
    found = Counter((of_margin(_by_words(s), zero), _verdict(s, thresholds)) for s in scores)
    ham_below = spamminess(thresholds.ham_below, thresholds.spam_above)
    values = [ham_below, 0, *(value for value, _ in found)]
    width = next(w for w in _round_widths() if max(values) - min(values) <= MOST_BINS * w)

    # Bin n holds what is above (n - 1) * width, up to n * width. So none spans the spam threshold.
    bins: Counter[tuple[int, Verdict]] = Counter()
    for (value, verdict), number in found.items():
        bins[math.ceil(value / width), verdict] += number
    start = min(math.ceil(min(values) / width) - 1, ham_below // width - FEWEST_BINS_BEYOND)
    end = max(math.ceil(max(values) / width), FEWEST_BINS_BEYOND)

    def column(n: int) -> Column:
        counts: dict[str, int] = {v: bins[n, v] for v in VERDICTS if bins[n, v]}
        said = ", ".join(f"{number:,} {verdict}" for verdict, number in counts.items())
        return Column(f"{signed((n - 1) * width + 1)} to {signed(n * width)}: {said}", counts)

    def place(value: int) -> float:
        return (value / width - start) / (end - start)

    marked = [n * width for n in range(start, end + 1) if n % BINS_BETWEEN_TICKS == 0]
    columns = [column(n) for n in range(start + 1, end + 1)]
    return Histogram(
        bar_chart(columns, [Tick(place(value), signed(value)) for value in marked]),
        {verdict: sum(c.counts.get(verdict, 0) for c in columns) for verdict in VERDICTS},
        place(ham_below),
        place(0),
    )


def _verdict(score: float, thresholds: Thresholds) -> Verdict:
    if score > thresholds.spam_above:
        return "spam"
    return "ham" if score < thresholds.ham_below else "unsure"


def _by_words(score: float) -> float:
    margin = margin_of(score)
    if abs(margin) > WIDEST_THRESHOLD:
        return margin - LABEL_TERMS["spam" if margin > 0 else "ham"]
    return margin


def _round_widths() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))
