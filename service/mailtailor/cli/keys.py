"""`mailtailor keys`"""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import typer

from mailtailor.cli.client import ApiKey, Client, Url, path
from mailtailor.cli.output import AsJson, note, print_json, print_table, say

group = typer.Typer(help="Create, list and revoke API keys.")

Scope = Literal["admin", "user", "classify", "deliver", "feedback", "metrics"]
DATES = {"created_at": "Created", "last_used_at": "Last used", "expires_at": "Expires"}


@group.command()
def create(
    scope: Annotated[Scope, typer.Option()],
    user: Annotated[str | None, typer.Option("--user", "-u", help="Limit it to one user.")] = None,
    name: Annotated[str, typer.Option(help="What it is for.")] = "",
    days: Annotated[
        int | None, typer.Option(min=1, max=36_600, help="It expires after so many.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Print a new key. It is never shown again."""
    wanted = {"scope": scope, "user": user, "name": name}
    if days:
        wanted["expires_at"] = (datetime.now(UTC) + timedelta(days)).isoformat()
    made = Client(url, key).call("POST", path("keys"), json=wanted)
    if as_json:
        print_json(made)
        return
    say(made["key"])


@group.command("list")
def list_keys(as_json: AsJson = False, url: Url = None, key: ApiKey = None) -> None:
    """Show the keys that have not been revoked."""
    keys = Client(url, key).call("GET", path("keys"))["items"]
    if as_json:
        print_json({"items": keys})
        return
    rows = (
        (k["id"], k["scope"], k["user"], k["name"], *(k[time] and k[time][:10] for time in DATES))
        for k in keys
    )
    print_table(("Id", "Scope", "User", "Name", *DATES.values()), rows)


@group.command()
def revoke(id: str, url: Url = None, key: ApiKey = None) -> None:
    """Make a key useless, at once."""
    Client(url, key).call("DELETE", path("keys", id))
    note(f"Revoked {id}.")
