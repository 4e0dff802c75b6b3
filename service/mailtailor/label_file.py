"""True labels from a CSV file with the columns id, label and, optionally, user."""

import csv

from mailtailor.errors import Invalid
from mailtailor.mail.label import Label

LABELS: dict[str, Label] = {"spam": "spam", "ham": "ham"}


def read_labels(file: str, content: bytes, user: str | None) -> dict[str, dict[str, Label]]:
    """By user, then by id. Rows with an empty label are left out."""
    try:
        return _labels(file, content.decode("utf-8-sig").splitlines(), user)
    except UnicodeDecodeError as error:
        raise Invalid(f"{file} is not UTF-8. Save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise Invalid(f"{file} is not a CSV file: {error}.") from error


def _labels(file: str, lines: list[str], user: str | None) -> dict[str, dict[str, Label]]:
    start, delimiter, columns = _header(file, lines)
    if "user" not in columns and user is None:
        raise Invalid(f"{file} has no column 'user', so name one with --user.")
    labels: dict[str, dict[str, Label]] = {}
    rows = csv.DictReader(lines[start + 1 :], columns, delimiter=delimiter, restval="")
    for row in rows:
        place = f"{file}, line {start + 1 + rows.line_num}"
        message_id, label = row["id"].strip(), row["label"].strip().lower()
        if not label:
            continue
        if label not in LABELS:
            raise Invalid(f"{place}: the label must be spam or ham, not {label!r}.")
        if not (owner := row.get("user", "").strip() or user):
            raise Invalid(f"{place}: the user is missing.")
        if labels.setdefault(owner, {}).setdefault(message_id, LABELS[label]) != label:
            raise Invalid(f"{place}: {message_id} is labelled both spam and ham.")
    if not labels:
        raise Invalid(f"{file} has no labels.")
    return labels


def _header(file: str, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines):
        for delimiter in ",;\t":
            columns = [c.strip().lower() for c in next(csv.reader([line], delimiter=delimiter))]
            if {"id", "label"} <= set(columns):
                return number, delimiter, columns
    raise Invalid(f"{file} needs a header row with the columns 'id' and 'label'.")
