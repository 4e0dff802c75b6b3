"""What commands print. Results go to standard output, everything else to standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

PIPE_WIDTH = 400  # so that nothing is cut off for a program that reads the output
VERDICT_STYLES = {"spam": "red", "unsure": "yellow", "ham": "green"}

# Markup is off, since mail may hold it.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def safe(value: object) -> str:
    """On one line, and with nothing that a terminal would obey."""
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def say(message: str) -> None:
    out.print(safe(message), soft_wrap=True)


def note(message: str) -> None:
    err.print(safe(message), soft_wrap=True)


def note_base_model(user: str, items: Iterable[Mapping[str, Any]]) -> None:
    """If it gave these scores, say why: the user has no model, or theirs falls back to it."""
    versions = {item["model_version"] for item in items if item.get("model") == "base"}
    if any(versions):
        note(f"These are the base model's scores. `mailtailor users models {user}` says why.")
    elif versions:
        note(f"These are the base model's scores, as {user} has no model yet.")


def complain(message: str) -> None:
    err.print(Text.assemble(("Error: ", "bold red"), safe(message)), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def verdict(name: str) -> Text:
    return Text(safe(name), VERDICT_STYLES.get(name, ""))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], elastic: Sequence[str] = ()
) -> None:
    """Numbers stand to the right. The `elastic` columns are cut short to fit the terminal."""
    listed = list(rows)
    stretch = bool(elastic) and out.is_terminal
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, expand=stretch)
    for place, header in enumerate(headers):
        numeric = any(isinstance(row[place], int | float) for row in listed)
        ratio = 1 if header in elastic else None
        table.add_column(header, justify="right" if numeric else "left", no_wrap=True, ratio=ratio)
    for row in listed:
        table.add_row(*map(_cell, row))
    (out if out.is_terminal else Console(width=PIPE_WIDTH)).print(table)


def progress_bar() -> Progress:
    """Shown only on a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=err,
        transient=True,
        disable=not err.is_terminal,
    )


def _cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    if isinstance(value, bool):
        return Text("yes" if value else "no")
    if isinstance(value, int | float):
        return Text(f"{value:,}" if isinstance(value, int) else f"{value:.4f}")
    return Text(safe(value))
