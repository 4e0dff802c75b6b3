"""`mailtailor deliveries` and `mailtailor report`"""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Annotated, Any, Literal

import typer

from mailtailor.cli import output
from mailtailor.cli.client import ApiKey, Client, Url, path
from mailtailor.cli.output import AsJson, note, print_json, print_table, say

OneUser = Annotated[str | None, typer.Option("--user", "-u", help="By default, the whole site.")]

COUNTS = ("deliveries", "spam", "unsure", "flagged", "rescued", "missed")
TALLY_HEADERS = ("Mail", "Spam", "Unsure", "Flagged", "Rescued", "Missed", "Lost")


def deliveries(
    search: Annotated[
        str | None, typer.Argument(help="Words of a sender, subject or Message-ID, or an id.")
    ] = None,
    user: OneUser = None,
    verdict: Annotated[Literal["ham", "unsure", "spam"] | None, typer.Option()] = None,
    feedback: Annotated[
        Literal["rescued", "missed", "confirmed"] | None,
        typer.Option(help="What its owner made of the verdict."),
    ] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36_600, help="The last so many.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="0 for all.")] = 20,
    ids: Annotated[bool, typer.Option("--ids", help="Show ids, as `label` needs.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Show what was decided about delivered mail, and why, newest first."""
    since = (datetime.now(UTC) - timedelta(days)).isoformat() if days else None
    query = {"search": search, "verdict": verdict, "feedback": feedback, "since": since}
    pages = Client(url, key).pages(_route(user, "deliveries"), **query)
    found = list(islice(pages, limit + 1 if limit else None))
    items = found[: limit or None]
    if as_json:
        print_json({"items": items})
    elif items:
        hidden = ("User" if user else "", "" if ids else "Id")
        rows = [{k: v for k, v in _row(item).items() if k not in hidden} for item in items]
        print_table(list(rows[0]), [list(row.values()) for row in rows], ("From", "Subject"))
    else:
        note("No delivery was found.")
    if len(found) > len(items):
        note("There are more: --limit 0 shows all.")


def report(
    user: OneUser = None,
    days: Annotated[int, typer.Option(min=1, help="The last so many, in UTC.")] = 14,
    step: Annotated[Literal["day", "week", "month"], typer.Option()] = "day",
    users: Annotated[int, typer.Option(min=0, help="How many users to list.")] = 10,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Show deliveries, verdicts and corrections over time, and who loses most."""
    query = {"days": days, "step": step, "users": None if user else users}
    result = Client(url, key).call("GET", _route(user, "report"), params=query)
    if as_json:
        print_json(result)
        return
    total = result["total"]
    if not total["deliveries"]:
        say(f"No mail was delivered since {result['since']}. Only deliveries are recorded.")
        return
    rows = [(period["start"], *_tally(period)) for period in result["periods"]]
    print_table((step.title(), *TALLY_HEADERS), [*rows, ("Total", *_tally(total))])
    if not user and result["users"]:
        say("")
        print_table(("User", *TALLY_HEADERS), [(u["user"], *_tally(u)) for u in result["users"]])
    say("")
    say(_summary(total["ham_lost"], total["spam_caught"]))
    if result["watch_only"]:
        note("Watch-only mode is on.")
    if unflagged := total["spam"] - total["flagged"]:
        note(
            f"{unflagged:,} of the {total['spam']:,} verdicts of spam were not flagged, so users "
            "had no reason to correct them. To check them: mailtailor deliveries --verdict spam"
        )


def _summary(ham_lost: float | None, spam_caught: float | None) -> str:
    lost, caught = "no wanted mail was delivered", "no spam was delivered"
    if ham_lost is not None:
        lost = f"{_percent(ham_lost)} of wanted mail was called spam"
    if spam_caught is not None:
        caught = f"{_percent(spam_caught)} of spam was caught"
    return f"Going by the users' corrections, {lost} and {caught}."


def _route(user: str | None, last: str) -> str:
    return path("users", user, last) if user else path(last)


def _row(item: Mapping[str, Any]) -> dict[str, object]:
    verdict, model = output.verdict(item["verdict"]), f"model v{item['model_version']}"
    if item["verdict"] == "spam" and not item["flagged"]:
        verdict.append(", not flagged")
    return {
        "Time (UTC)": item["delivered_at"][:16].replace("T", " "),
        "User": item["user"],
        "Verdict": verdict,
        "Score": item["score"],
        "Reason": model if item["reason"] == "model" else item["reason"],
        "Correction": item["feedback"],
        "From": item["sender"],
        "Subject": item["subject"],
        "Id": item["id"],
    }


def _tally(tally: Mapping[str, Any]) -> tuple[object, ...]:
    return *(tally[count] for count in COUNTS), _percent(tally["ham_lost"])


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"
