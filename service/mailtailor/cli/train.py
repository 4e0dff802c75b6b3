"""`mailtailor train`"""

import time
from typing import Annotated, Any

import typer

from mailtailor.cli.client import ApiKey, Client, Url, path
from mailtailor.cli.output import AsJson, print_json, print_table, progress_bar, say
from mailtailor.errors import Exit, Failure

POLL_SECONDS = 0.2


def train(
    users: Annotated[
        list[str] | None, typer.Option("--user", "-u", help="By default, everyone.")
    ] = None,
    corpora: Annotated[
        list[str] | None, typer.Option("--corpus", help="By default, all of them.")
    ] = None,
    method: Annotated[str | None, typer.Option(help="Such as adaptive, tpn2 or svm.")] = None,
    params: Annotated[
        list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="Such as p=0.3.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Follow the job. Ctrl-C cancels it.")] = True,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Train a model for each user."""
    client = Client(url, key)
    request = {"users": users, "corpora": corpora, "method": method, "params": _pairs(params or [])}
    job = client.call("POST", path("trainings"), json=request)
    if wait:
        job = _follow(client, job)
    results = list(client.pages(path("jobs", job["id"], "tasks")))
    if as_json:
        print_json(job | {"results": results})
    elif wait:
        rows = (
            (
                r["user"] or "(base model)",
                r["state"],
                r["model_version"],
                r["error"] or r["warning"],
            )
            for r in results
        )
        print_table(("User", "State", "Version", "Note"), rows)
    else:
        say(f"Job {job['id']} is {job['state']}.")
    if job["state"] in ("failed", "cancelled"):
        raise Failure(job["error"] or "The job was cancelled.")


def _pairs(params: list[str]) -> dict[str, str]:
    if not all("=" in param for param in params):
        raise Failure("Write --param as NAME=VALUE.", Exit.USAGE)
    return dict(param.split("=", 1) for param in params)


def _follow(client: Client, job: dict[str, Any]) -> dict[str, Any]:
    try:
        with progress_bar() as bar:
            line = bar.add_task("queued", total=1)
            while job["state"] in ("queued", "running"):
                time.sleep(POLL_SECONDS)
                job = client.call("GET", path("jobs", job["id"]))
                bar.update(line, completed=job["progress"], description=job["stage"] or "queued")
    except KeyboardInterrupt:
        job = client.call("POST", path("jobs", job["id"], "cancel"))
    return job
