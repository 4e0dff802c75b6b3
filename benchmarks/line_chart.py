"""A grid of line charts of shares, as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from math import isnan
from typing import NamedTuple

WIDTH, HEIGHT = 340, 130  # of a panel's plane
LEFT, RIGHT, ABOVE, BELOW, LEGEND = 56, 24, 34, 26, 30
COLOURS = ("#0072b2", "#d55e00", "#777777")
TOPS = (0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 1)  # each falls into four round steps


class Panel(NamedTuple):
    title: str
    lines: dict[str, list[tuple[int, float]]]  # every panel has the same names


def line_chart(rows: Sequence[Sequence[Panel]], axis: str) -> str:
    across, down = LEFT + WIDTH + RIGHT, ABOVE + HEIGHT + BELOW
    width, height = across * len(rows[0]), down * len(rows) + 2 * LEGEND
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        _text(width / 2, height - 12, axis),
    ]
    for place, (name, colour) in enumerate(zip(rows[0][0].lines, COLOURS, strict=False)):
        x = LEFT + 240 * place
        parts.append(f'<path d="M{x} 16h24" stroke="{colour}" stroke-width="2"/>')
        parts.append(_text(x + 30, 20, name, "start"))
    for row, panels in enumerate(rows):
        for column, panel in enumerate(panels):
            x, y = column * across + LEFT, LEGEND + row * down + ABOVE
            parts += [f'<g transform="translate({x} {y})">', *_panel(panel), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(panel: Panel) -> Iterator[str]:
    lines = [[(x, y) for x, y in line if not isnan(y)] for line in panel.lines.values()]
    last, highest = (max(point[axis] for line in lines for point in line) for axis in (0, 1))
    top = next(top for top in TOPS if top >= highest)
    yield _text(0, -12, panel.title, "start")
    for step in range(5):
        y = HEIGHT * (1 - step / 4)
        yield f'<path d="M0 {y}h{WIDTH}" stroke="#ddd"/>'
        yield _text(-6, y + 4, f"{25 * top * step:g}%", "end")
    for x in range(0, last + 1, 1000 if last > 3000 else 500):
        yield _text(WIDTH * x / last, HEIGHT + 16, f"{x:,}")
    for line, colour in reversed(list(zip(lines, COLOURS, strict=False))):  # the first on top
        points = " ".join(f"{WIDTH * x / last:.0f},{HEIGHT * (1 - y / top):.1f}" for x, y in line)
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'
