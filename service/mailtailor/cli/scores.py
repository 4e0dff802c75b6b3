"""`mailtailor scores` and `mailtailor label`"""

import sys
from itertools import islice
from typing import Annotated, Literal

import typer

from mailtailor.cli import output
from mailtailor.cli.client import ApiKey, Client, Url, UserOption, path
from mailtailor.cli.output import AsJson, note, print_json, print_table, say
from mailtailor.errors import Exit, Failure

ROWS_IN_A_TABLE = 20


def scores(
    user: UserOption,
    verdict: Annotated[Literal["ham", "unsure", "spam"] | None, typer.Option()] = None,
    search: Annotated[str | None, typer.Option(help="In sender or subject.")] = None,
    sort: Annotated[
        Literal["-score", "score", "-date", "date", "doubt", "id"], typer.Option()
    ] = "-score",
    limit: Annotated[
        int | None, typer.Option(min=0, help="0 for all. By default 20 in a table, else all.")
    ] = None,
    ids: Annotated[bool, typer.Option("--ids", help="Show ids, as `label` needs.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print all of them as CSV.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Show the scores of a user's stored mail, spammiest first."""
    client, route = Client(url, key), path("users", user, "scores")
    query = {"verdict": verdict, "search": search, "sort": sort}
    if as_csv:
        if limit or as_json:
            raise Failure("--csv goes with neither --limit nor --json.", Exit.USAGE)
        with client.stream("GET", route, params=query | {"format": "csv"}) as response:
            sys.stdout.buffer.writelines(response.iter_bytes())
        return
    most = limit or None if as_json or limit is not None else ROWS_IN_A_TABLE
    found = list(islice(client.pages(route, **query), most and most + 1))
    items = found[:most]
    if as_json:
        print_json({"items": items})
        return
    headers = ("Score", "Verdict", "Reason", "Label", "From", "Subject", "Id")
    fields = ("reason", "label", "sender", "subject", "id")
    rows = [
        (m["score"], output.verdict(m["verdict"]), *(m[field] for field in fields)) for m in items
    ]
    shown = len(headers) - (not ids and any(m["sender"] or m["subject"] for m in items))
    print_table(headers[:shown], [row[:shown] for row in rows], elastic=("From", "Subject"))
    if len(found) > len(items):
        note("There are more: --limit 0 shows all.")
    output.note_base_model(user, items)


def label(
    new: Annotated[Literal["spam", "ham", "none"], typer.Argument(metavar="spam|ham|none")],
    ids: Annotated[list[str], typer.Argument(help="Of stored messages: see `scores --ids`.")],
    user: UserOption,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Correct the filter: set or forget the label of stored messages."""
    client = Client(url, key)
    for message_id in ids:
        route = path("users", user, "messages", message_id, "label")
        if new == "none":
            client.call("DELETE", route)
        else:
            client.call("PUT", route, json={"label": new})
        say(f"{message_id}: {new}")
