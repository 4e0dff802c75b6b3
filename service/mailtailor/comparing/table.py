"""A CSV file of numeric features and one column of labels."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, zip_longest
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailtailor.errors import Invalid

LABEL_COLUMNS = ("label", "class", "target")
POSITIVE_LABELS = {"1", "spam", "true", "yes", "positive"}
NEGATIVE_LABELS = {"0", "-1", "ham", "false", "no", "negative"}
LINES_TO_JUDGE_BY = 100

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e\+?\d{1,2}|e-\d{1,3})?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    X: NDArray[np.float64]
    positive: NDArray[np.bool_]
    reading: str  # how the file was understood, for the user to check


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_table(
    path: Path,
    label_column: str | None = None,
    positive: str | None = None,
    ignored: Sequence[str] = (),
) -> Table:
    """Columns are named by the header or, without one, by their numbers from 1."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        delimiter = _delimiter(text)
        names, rows = _header_and_rows(_split(text, delimiter))
        left_out = {_place(name, names) for name in ignored}
        # A column with no name is a spreadsheet's margin or a data frame's index.
        places = [place for place, name in enumerate(names) if name and place not in left_out]
        usual = [place for place in places if names[place].casefold() in LABEL_COLUMNS]
        if len(places) < 2:
            raise Invalid("it needs a column of labels and at least one of numbers.")
        if len(usual) > 1 and not label_column:
            found = _some(names[place] for place in usual)
            raise Invalid(
                f"the labels could be in any of {found}. "
                "Choose with --label-column, or leave the others out with --ignore."
            )
        label = _place(label_column, names) if label_column else (usual or places)[-1]
        places = [place for place in places if place != label]
        is_positive = _positives(rows, label, names[label], positive)
        X = _numbers(rows, places, names, delimiter)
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


def _delimiter(text: str) -> str:
    sample = "\n".join(text.splitlines()[:LINES_TO_JUDGE_BY])
    return max("\t;|,", key=lambda mark: _count_numbers(_split(sample, mark)))


def _header_and_rows(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    if not _count_numbers(rows):
        raise Invalid("expected rows of numbers, parted by commas, semicolons or tabs.")
    # Titles above the table fill fewer cells than its header or its rows do.
    usual = mode(row.filled for row in rows)
    least = min(usual, max(2, usual - 1))
    rows = list(dropwhile(lambda row: row.filled < least, rows))
    if _is_header(rows[0]):
        names = rows[0].cells
        rows = [row for row in rows if row.cells != names]  # joined files repeat their header
    else:
        columns = zip_longest(*(row.cells for row in rows))
        names = [str(place) if any(cells) else "" for place, cells in enumerate(columns, 1)]
    for row in rows:
        if any(row.cells[len(names) :]):
            raise Invalid(f"line {row.line} has {len(row.cells)} cells, not {len(names)}.")
        row.cells.extend([""] * (len(names) - len(row.cells)))
    return names, rows


def _is_header(row: _Row) -> bool:
    """Names may be numbers too, such as years beside 'label', or a data frame's 0, 1, 2."""
    numbers = [cell for cell in row.cells if _NUMBER.fullmatch(cell)]
    return (
        row.filled > 2 * len(numbers)
        or any(cell.casefold() in LABEL_COLUMNS for cell in row.cells)
        or (len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))])
    )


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


def _numbers(
    rows: list[_Row], places: list[int], names: list[str], delimiter: str
) -> NDArray[np.float64]:
    cells = [(row.line, place, row.cells[place]) for row in rows for place in places]
    for line, place, cell in cells:
        if not _NUMBER.fullmatch(cell):
            raise Invalid(
                f"line {line}, column {names[place]!r}: expected a plain number, not {cell!r}. "
                "Mend it, or leave the column out with --ignore."
            )
    _check_marks([(line, cell) for line, _, cell in cells], delimiter)
    values = [float(cell.replace(",", ".")) for _, _, cell in cells]
    return np.reshape(values, (-1, len(places)))


def _check_marks(cells: list[tuple[int, str]], delimiter: str) -> None:
    """A point or comma is read as the decimal mark, unless it might be parting thousands."""
    commas, points = ([(line, cell) for line, cell in cells if mark in cell] for mark in ",.")
    advice = "Write all numbers with one decimal mark and no thousands separator."
    if commas and points:
        (line, comma), (other, point) = commas[0], points[0]
        raise Invalid(f"it has both {comma!r} (line {line}) and {point!r} (line {other}). {advice}")
    # Spreadsheets write semicolons in the countries where a point parts thousands.
    doubtful = commas or (points if delimiter == ";" else [])
    if doubtful and all(_GROUPED.fullmatch(cell) for _, cell in doubtful):
        line, cell = doubtful[0]
        raise Invalid(f"line {line}: {cell!r} could have decimals or thousands. {advice}")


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
