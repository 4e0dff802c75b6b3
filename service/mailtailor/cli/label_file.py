"""True labels from a CSV file with the columns id, label and, optionally, user."""

import csv
from pathlib import Path

from mailtailor.cli.output import Failure


def read_labels(file: Path, user: str | None) -> dict[str, dict[str, str]]:
    """By user, then by id. Rows with an empty label are left out."""
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise Failure(f"{file} is not UTF-8. Save it as 'CSV UTF-8'.") from error
    start, delimiter, columns = _header(file, lines)
    if "user" not in columns and user is None:
        raise Failure(f"{file} has no column 'user', so name one with --user.")
    labels: dict[str, dict[str, str]] = {}
    rows = csv.DictReader(lines[start + 1 :], columns, delimiter=delimiter, restval="")
    for row in rows:
        place = f"{file}, line {start + 1 + rows.line_num}"
        message_id, label = row["id"].strip(), row["label"].strip().lower()
        if not label:
            continue
        if label not in ("spam", "ham"):
            raise Failure(f"{place}: the label must be spam or ham, not {label!r}.")
        if not (owner := row.get("user", "").strip() or user):
            raise Failure(f"{place}: the user is missing.")
        if labels.setdefault(owner, {}).setdefault(message_id, label) != label:
            raise Failure(f"{place}: {message_id} is labelled both spam and ham.")
    if not labels:
        raise Failure(f"{file} has no labels.")
    return labels


def _header(file: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines):
        for delimiter in ",;\t":
            columns = [c.strip().lower() for c in next(csv.reader([line], delimiter=delimiter))]
            if {"id", "label"} <= set(columns):
                return number, delimiter, columns
    raise Failure(f"{file} needs a header row with the columns 'id' and 'label'.")
