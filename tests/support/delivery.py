"""What the tests of the ways into a mail server share."""

import uuid
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
# The base model of the starter corpus has no doubt about these two.
SPAM, HAM = ((EXAMPLES / name).read_bytes() for name in ("spam.eml", "ham.eml"))


def new_name():
    return f"alice.{uuid.uuid4().hex}@example.org"


def contrary_user(api, **options):
    """A user who calls `HAM` spam, so that its verdict shows whether a front end has found them."""
    name = new_name()
    api.upload(name, [HAM], label="spam")
    if options:
        api.ok("PATCH", f"/v1/users/{name}", json=options)
    return name


def as_addressed(name):
    """`alice@example.org` as `Alice+news@Example.org`."""
    local, domain = name.split("@")
    return f"{local.capitalize()}+news@{domain.capitalize()}"


def labels_of(api, name):
    """Of the user's stored messages, if there is such a user."""
    page = api.http.get(f"/v1/users/{name}/messages")
    return [] if page.status_code == 404 else [item["label"] for item in page.json()["items"]]


def without_stamp(message):
    lines = message.splitlines(keepends=True)
    return b"".join(line for line in lines if not line.startswith(b"X-Spam-"))
