"""Bar charts. Places and sizes are shares of the plot, which stretches to any width."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

LOWEST_BAR = 0.015  # a single message still shows beside thousands
GAP = 0.12  # of a column's width


class Column(NamedTuple):
    """`counts` are by tone, from the bottom up."""

    title: str
    counts: Mapping[str, int]


class Tick(NamedTuple):
    place: float
    text: str


class Bar(NamedTuple):
    tone: str
    title: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class BarChart:
    bars: list[Bar]
    ticks: Sequence[Tick]
    top: int  # of the axis: round, and even so that its middle is whole


def bar_chart(columns: Sequence[Column], ticks: Sequence[Tick]) -> BarChart:
    top = _round_up(max(sum(column.counts.values()) for column in columns))
    bars, step = [], 1 / len(columns)
    for index, (title, counts) in enumerate(columns):
        x, y = (index + GAP / 2) * step, 1.0
        for tone, count in counts.items():
            if count:
                height = max(count / top, LOWEST_BAR)
                y = max(0, y - height)
                bars.append(Bar(tone, title, x, y, (1 - GAP) * step, height))
    return BarChart(bars, ticks, top)


def _round_up(count: int) -> int:
    step = max(2, int(10 ** (len(str(count)) - 1)))
    return step * max(1, math.ceil(count / step))
