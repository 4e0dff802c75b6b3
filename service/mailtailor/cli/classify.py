"""`mailtailor classify`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from mailtailor.cli.client import ApiKey, Client, Refused, Url, UserOption, path
from mailtailor.cli.output import (
    AsJson,
    note_base_model,
    print_json,
    print_table,
    progress_bar,
    verdict,
)
from mailtailor.cli.sending import STANDARD_INPUT, part_for
from mailtailor.errors import Exit

WORDS_SHOWN = 6


def classify(
    user: UserOption,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(help="Messages, mailboxes or folders. By default, standard input."),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the words that count.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 5 if any is spam.")] = False,
    space: Annotated[str | None, typer.Option(help="The feature space, for svmlight.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Score mail without storing it."""
    client, items = Client(url, key), []
    route, query = path("users", user, "classify"), {"explain": explain, "space": space}
    files = sources or [STANDARD_INPUT]
    with progress_bar() as bar:
        for source in bar.track(files, description="classifying"):
            places: list[str] = []
            try:
                with part_for(source, places) as part:
                    found = client.call("POST", route, params=query, files={"files": part})["items"]
            except Refused as refusal:
                if len(files) == 1 or refusal.status not in (413, 422):
                    raise
                found = [{"error": str(refusal)}]
            if len(places) != len(found):
                numbered = [f"{source}:{number + 1}" for number in range(len(found))]
                places = numbered if len(found) > 1 else [str(source)]
            items += [{"source": p} | item for p, item in zip(places, found, strict=True)]
    if as_json:
        print_json({"items": items})
    else:
        print_table(("Score", "Verdict", "Message", "Why"), map(_row, items))
        note_base_model(user, items)
    if check and any(item.get("verdict") == "spam" for item in items):
        raise typer.Exit(Exit.SPAM)
    if any("error" in item for item in items):
        raise typer.Exit(Exit.PARTLY)


def _row(item: dict[str, Any]) -> tuple[object, ...]:
    if "error" in item:
        return None, "error", item["source"], item["error"]
    terms = [term for term in item["explanation"] or [] if term["kind"] == "word"]
    why = [] if item["reason"] == "model" else [f"({item['reason']})"]
    why += (f"{term['word']} {term['weight']:+.3f}" for term in terms[:WORDS_SHOWN])
    shown = verdict(item["watched_verdict"] or item["verdict"])
    if item["watched_verdict"]:
        shown.append(" (watch-only)")
    return item["score"], shown, item["source"], ", ".join(why)
