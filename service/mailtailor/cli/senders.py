"""`mailtailor senders`"""

from typing import Annotated, Literal

import typer

from mailtailor.cli.client import ApiKey, Client, Url, path
from mailtailor.cli.output import AsJson, note, print_json, print_table, say
from mailtailor.errors import Exit, Failure

group = typer.Typer(help="Allow and deny senders, for one user or the whole site.")

SKIPS_SHOWN = 20

Rule = Literal["allow", "deny"]
Senders = Annotated[list[str], typer.Argument(help="Addresses or domains.")]
User = Annotated[str | None, typer.Option("--user", "-u", help="This user's rules.")]
Site = Annotated[bool, typer.Option("--site", help="The rules for every recipient.")]


@group.command("list")
def list_rules(
    user: User = None,
    site: Site = False,
    rule: Annotated[Rule | None, typer.Option(help="Only these.")] = None,
    search: Annotated[str | None, typer.Option(help="In the address or domain.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Show the rules."""
    route = _route(user, site)
    found = list(Client(url, key).pages(route, rule=rule, search=search))
    if as_json:
        print_json({"items": found})
        return
    rows = ((r["sender"], r["rule"], r["created_at"][:10]) for r in found)
    print_table(("Sender", "Rule", "Since"), rows)


@group.command()
def allow(
    senders: Senders, user: User = None, site: Site = False, url: Url = None, key: ApiKey = None
) -> None:
    """Call their mail ham. A domain covers its subdomains."""
    _set("allow", [_route(user, site, sender) for sender in senders], Client(url, key))


@group.command()
def deny(
    senders: Senders, user: User = None, site: Site = False, url: Url = None, key: ApiKey = None
) -> None:
    """Call their mail spam. A domain covers its subdomains."""
    _set("deny", [_route(user, site, sender) for sender in senders], Client(url, key))


@group.command()
def remove(
    senders: Senders, user: User = None, site: Site = False, url: Url = None, key: ApiKey = None
) -> None:
    """Delete their rules."""
    routes, client = [_route(user, site, sender) for sender in senders], Client(url, key)
    for sender, route in zip(senders, routes, strict=True):
        client.call("DELETE", route)
        say(f"{sender}: no rule")


@group.command("import")
def import_list(
    rule: Annotated[Rule, typer.Argument(metavar="allow|deny")],
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(help="An address or a domain on each line; - for standard input."),
    ],
    user: User = None,
    site: Site = False,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Give every sender in a plain list this rule."""
    route, headers = _route(user, site), {"Content-Type": "text/plain"}
    receipt = Client(url, key).call(
        "POST", route, params={"rule": rule}, content=file.read(), headers=headers
    )
    skipped = receipt["skipped"]
    if as_json:
        print_json(receipt)
    else:
        for skip in skipped[:SKIPS_SHOWN]:
            note(f"Skipped line {skip['line']}: {skip['reason']}")
        say(
            f"Added {receipt['added']:,}, changed {receipt['changed']:,}, "
            f"already known {receipt['duplicates']:,}, skipped {len(skipped):,}."
        )
    if skipped:
        raise typer.Exit(Exit.PARTLY)


def _set(rule: Rule, routes: list[str], client: Client) -> None:
    for route in routes:
        say(f"{client.call('PUT', route, json={'rule': rule})['sender']}: {rule}")


def _route(user: str | None, site: bool, *sender: str) -> str:
    if bool(user) == site:
        raise Failure("Say whose rules these are: one of --user and --site.", Exit.USAGE)
    return path("senders", *sender) if site else path("users", user, "senders", *sender)
