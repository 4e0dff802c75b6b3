"""`mailtailor users`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from mailtailor.cli.client import ApiKey, Client, Refused, Url, path
from mailtailor.cli.output import AsJson, note, print_json, print_table, say

group = typer.Typer(help="Add, list, change, roll back, move and delete users.")

Name = Annotated[str, typer.Argument(help="A user's name or alias.")]
WatchOnly = Annotated[
    Literal["on", "off", "site"] | None,
    typer.Option(help="Record verdicts and flag nothing. With site, the server's setting applies."),
]

WATCH_ONLY = {"on": True, "off": False, "site": None}


@group.command("list")
def list_users(as_json: AsJson = False, url: Url = None, key: ApiKey = None) -> None:
    """Show every user with their live model."""
    users = list(Client(url, key).pages(path("users")))
    if as_json:
        print_json({"items": users})
        return
    rows = (
        (
            u["name"],
            u["messages"],
            u["labels"],
            *(m.get(f) for f in ("method", "spam_share", "warning")),
        )
        for u in users
        for m in [u["model"] or {"method": "(base)"}]
    )
    print_table(("User", "Messages", "Labels", "Method", "Spam share", "Note"), rows, ["Note"])


@group.command()
def add(
    user: Annotated[str, typer.Argument(help="Usually their address.")],
    alias: Annotated[list[str] | None, typer.Option(help="Another address of theirs.")] = None,
    watch_only: WatchOnly = None,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Create a user with no mail."""
    client, route = Client(url, key), path("users", user)
    options: dict[str, object] = {"watch_only": WATCH_ONLY[watch_only]} if watch_only else {}
    if alias:
        options["aliases"] = [*_aliases(client, route), *alias]
    client.call("PUT", route, json=options)
    note(f"{user} is a user.")


def _aliases(client: Client, route: str) -> list[str]:
    try:
        return list(client.call("GET", route)["aliases"])
    except Refused as refusal:
        if refusal.status != 404:
            raise
        return []


@group.command("set")
def change(
    user: Name,
    name: Annotated[str | None, typer.Option(help="Rename the user.")] = None,
    keep_old_name: Annotated[bool, typer.Option(help="As an alias, after --name.")] = True,
    alias: Annotated[list[str] | None, typer.Option(help="Add an alias.")] = None,
    drop_alias: Annotated[list[str] | None, typer.Option(help="Remove an alias.")] = None,
    pool: Annotated[bool | None, typer.Option(help="Let others' trainings see this mail.")] = None,
    max_ham_lost: Annotated[
        float | None, typer.Option(help="Such as 0.001. With 0, the server's setting applies.")
    ] = None,
    watch_only: WatchOnly = None,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Change a user, and show the result."""
    client, route = Client(url, key), path("users", user)
    changes: dict[str, object] = {"name": name, "in_pool": pool}
    if name:
        changes["keep_old_name"] = keep_old_name
    if watch_only:
        changes["watch_only"] = WATCH_ONLY[watch_only]
    if alias or drop_alias:
        aliases = {*client.call("GET", route)["aliases"], *(alias or [])}
        changes["aliases"] = sorted(aliases - {dropped.lower() for dropped in drop_alias or []})
    if max_ham_lost is not None:
        changes["max_ham_lost"] = max_ham_lost or None
    print_json(client.call("PATCH", route, json=changes))


@group.command()
def link(
    user: Name,
    console_url: Annotated[
        str | None, typer.Option(help="Where the owner reaches the server. By default, --url.")
    ] = None,
    hours: Annotated[int | None, typer.Option(help="It expires after so many; else 72.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Print a link that signs a mailbox's owner in to the console, once."""
    client = Client(url, key)
    wanted = {"console_url": console_url or client.url} | (
        {} if hours is None else {"hours": hours}
    )
    made = client.call("POST", path("users", user, "sign-in-links"), json=wanted)
    if as_json:
        print_json(made)
        return
    say(made["url"])
    note(f"It works once, until {made['expires_at'][:16].replace('T', ' ')} UTC.")


@group.command()
def revoke_links(user: Name, url: Url = None, key: ApiKey = None) -> None:
    """End a user's sign-in links, and the sessions that they began."""
    Client(url, key).call("DELETE", path("users", user, "sign-in-links"))
    note(f"No link signs {user} in any more.")


@group.command()
def models(user: Name, as_json: AsJson = False, url: Url = None, key: ApiKey = None) -> None:
    """Show the models that are kept for a user."""
    found = Client(url, key).call("GET", path("users", user, "models"))["items"]
    if as_json:
        print_json({"items": found})
        return
    rows = (
        (m["version"], m["live"], m["created_at"][:16], m["method"], m["messages"], m["warning"])
        for m in found
    )
    print_table(("Version", "Live", "Trained (UTC)", "Method", "Messages", "Note"), rows, ["Note"])


@group.command()
def rollback(user: Name, version: int, url: Url = None, key: ApiKey = None) -> None:
    """Make another of the user's models live."""
    Client(url, key).call("POST", path("users", user, "models", version, "activate"))
    note(f"Version {version} is live for {user}.")


@group.command()
def forget_expired(user: Name, url: Url = None, key: ApiKey = None) -> None:
    """Let imports bring back the mail that retention has removed."""
    Client(url, key).call("DELETE", path("users", user, "expired"))
    note(f"The next import for {user} adds all of their mail again.")


@group.command()
def export(user: Name, url: Url = None, key: ApiKey = None) -> None:
    """Write a user's mail features, labels and models to standard output."""
    with Client(url, key).stream("GET", path("users", user, "export")) as response:
        sys.stdout.buffer.writelines(response.iter_bytes())


@group.command("import")
def import_user(user: Name, file: Path, url: Url = None, key: ApiKey = None) -> None:
    """Create a user from an export."""
    with file.open("rb") as content:
        made = Client(url, key).call("POST", path("users", user, "import"), content=content)
    note(f"Created {made['name']} with {made['messages']:,} messages.")


@group.command()
def delete(
    user: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Delete a user with all their mail, labels, models and keys."""
    client, route = Client(url, key), path("users", user)
    found = client.call("GET", route)
    if not yes:
        typer.confirm(f"Delete {found['name']} and {found['messages']:,} messages?", abort=True)
    client.call("DELETE", route)
    note(f"Deleted {found['name']}.")
