"""ROC curves. Ham lost is on a log scale, since all that matters happens below 1%."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from mailtailor.reports.rendering import render

FEWEST_DECADES = 3
ZERO_GAP = 0.5  # a log scale has no zero, so it stands this many decades left of the first tick

Point = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    """`points` are (ham lost, spam caught), each from 0 to 1."""

    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Plane:
    """Places points in percent of the plot, from its top left corner."""

    decades: int

    @classmethod
    def around(cls, curves: Sequence[Curve]) -> Self:
        least = min((lost for curve in curves for lost, _ in curve.points if lost), default=1)
        return cls(max(FEWEST_DECADES, math.ceil(-math.log10(least))))

    def place(self, lost: float, caught: float) -> Point:
        across = 1 + math.log10(lost) / (self.decades + ZERO_GAP) if lost else 0
        return round(100 * across, 2), round(100 * (1 - caught), 2)

    def ticks(self) -> list[tuple[float, str]]:
        shares = [0, *(10**-decade for decade in range(self.decades, -1, -1))]
        return [(self.place(share, 0)[0], f"{100 * share:g}%") for share in shares]


def roc_chart(curves: Sequence[Curve], marked: Point | None = None) -> Markup:
    """Any number of curves, with a legend. Eight colours come round again with other dashes."""
    plane = Plane.around(curves)
    lines = [(c.name, [plane.place(*point) for point in sorted(c.points)]) for c in curves]
    return render("roc.html", lines=lines, ticks=plane.ticks(), dot=marked and plane.place(*marked))
