"""A CSV file of numeric features and one column of labels."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailtailor.errors import Invalid

LABEL_COLUMNS = ("label", "class", "target")
POSITIVE_LABELS = {"1", "spam", "true", "yes", "positive"}
NEGATIVE_LABELS = {"0", "-1", "ham", "false", "no", "negative"}
LINES_TO_JUDGE_BY = 100

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Table:
    X: NDArray[np.float64]
    positive: NDArray[np.bool_]
    reading: str  # how the file was understood, for the user to check


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(
    path: Path,
    label_column: str | None = None,
    positive: str | None = None,
    ignored: Sequence[str] = (),
) -> Table:
    """Columns are named by the header or, without one, by their numbers from 1."""
    try:
        names, rows = _header_and_rows(path.read_text(encoding="utf-8-sig"))
        left_out = {_place(name, names) for name in ignored}
        # A column with no name is a spreadsheet's margin or a data frame's index.
        places = [place for place, name in enumerate(names) if name and place not in left_out]
        usual = [place for place in places if names[place].casefold() in LABEL_COLUMNS]
        if len(places) < 2:
            raise Invalid("it needs a column of labels and at least one of numbers.")
        label = _place(label_column, names) if label_column else (usual or places)[-1]
        places = [place for place in places if place != label]
        is_positive = _positives(rows, label, names[label], positive)
        X = _numbers(rows, places, names)
    except UnicodeDecodeError as error:
        raise Invalid(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (Invalid, csv.Error) as error:
        raise Invalid(f"{path}: {error}") from error
    labels = np.array([row.cells[label] for row in rows], object)
    reading = (
        f"{len(places)} features. In column {names[label]!r}, positive is "
        f"{_some(labels[is_positive])} and negative is {_some(labels[~is_positive])}."
    )
    return Table(X, is_positive, reading)


def _header_and_rows(text: str) -> tuple[list[str], list[_Row]]:
    sample = "\n".join(text.splitlines()[:LINES_TO_JUDGE_BY])
    delimiter = max("\t;|,", key=lambda mark: _count_numbers(_split(sample, mark)))
    rows = _split(text, delimiter)
    if not _count_numbers(rows):
        raise Invalid("expected rows of numbers, parted by commas, semicolons or tabs.")
    # Titles above the table fill fewer cells than its header or its rows do.
    filled = Counter(sum(map(bool, row.cells)) for row in rows).most_common(1)[0][0]
    start = (
        next(
            place
            for place, row in enumerate(rows)
            if sum(map(bool, row.cells)) >= max(2, filled - 1)
        )
        if filled > 1
        else 0
    )
    first, *rest = rows = rows[start:]
    words = [cell for cell in first.cells if cell and not _NUMBER.fullmatch(cell)]
    numbered = [cell for cell in first.cells if cell.isdigit()]
    has_header = (
        _count_numbers([first]) < min((_count_numbers([row]) for row in rest), default=1)
        or len(words) > _count_numbers([first])
        or (len(numbered) > 2 and numbered == [str(n) for n in range(len(numbered))])
    )
    if has_header:
        names, rows = first.cells, rest
    else:
        names = [str(place + 1) if cell else "" for place, cell in enumerate(first.cells)]
    for row in rows:
        if any(row.cells[len(names) :]):
            raise Invalid(f"line {row.line} has {len(row.cells)} cells, not {len(names)}.")
        row.cells.extend([""] * (len(names) - len(row.cells)))
    return names, [row for row in rows if row.cells != names]


def _split(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (_Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells) and not row.cells[0].startswith("# ")]


def _count_numbers(rows: Sequence[_Row]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for row in rows for cell in row.cells)


def _place(name: str, names: list[str]) -> int:
    folded = [each.casefold() for each in names]
    if name.casefold() not in folded:
        raise Invalid(f"there is no column {name!r}, only {_some(names)}.")
    return folded.index(name.casefold())


def _numbers(rows: list[_Row], places: list[int], names: list[str]) -> NDArray[np.float64]:
    cells = [(row.line, place, row.cells[place]) for row in rows for place in places]
    for line, place, cell in cells:
        if not _NUMBER.fullmatch(cell):
            raise Invalid(
                f"line {line}, column {names[place]!r}: expected a plain number, not {cell!r}. "
                "Mend it, or leave the column out with --ignore."
            )
    with_comma = [(line, cell) for line, _, cell in cells if "," in cell]
    if with_comma and (
        any("." in cell for _, _, cell in cells)
        or all(_GROUPED.fullmatch(cell) for _, cell in with_comma)
    ):
        line, cell = with_comma[0]
        raise Invalid(
            f"line {line}: the comma in {cell!r} could mark decimals or thousands. "
            "Write numbers with a decimal point and no thousands separator."
        )
    return np.array([float(cell.replace(",", ".")) for _, _, cell in cells]).reshape(
        -1, len(places)
    )


def _positives(rows: list[_Row], place: int, name: str, positive: str | None) -> NDArray[np.bool_]:
    labels = [_plain(row.cells[place]) for row in rows]
    if "" in labels:
        raise Invalid(f"line {rows[labels.index('')].line} has no label in column {name!r}.")
    wanted = POSITIVE_LABELS if positive is None else {_plain(positive)}
    if positive is None and not set(labels) <= POSITIVE_LABELS | NEGATIVE_LABELS:
        raise Invalid(
            f"column {name!r} holds {_some(labels)}. Name the positive class with --positive, "
            "or the column of labels with --label-column."
        )
    if positive is not None and not wanted & set(labels):
        raise Invalid(f"column {name!r} has no {positive!r}, only {_some(labels)}.")
    return np.array([label in wanted for label in labels], bool)


def _plain(label: str) -> str:
    """So that 1, +1 and 1.0 are one label, as are Spam and spam."""
    if _NUMBER.fullmatch(label):
        return f"{float(label.replace(',', '.')):.15g}"
    return label.casefold()


def _some(values: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(values))
    shown = ", ".join(repr(value[:40]) for value in distinct[:8]) or "nothing"
    return shown + ", ..." * (len(distinct) > 8)
