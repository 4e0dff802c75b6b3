"""Allow and deny rules, of one user and of the whole site."""

from typing import IO, Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel

from mailtailor.api.parameters import (
    ADMINS_ONLY,
    Cursor,
    Limit,
    ManagedUser,
    Search,
    TheService,
    body_of,
)
from mailtailor.errors import Invalid
from mailtailor.mail.label import Rule
from mailtailor.paging import Page
from mailtailor.scoring import senders
from mailtailor.service import Service
from mailtailor.store.senders import SenderRule
from mailtailor.store.users import User
from mailtailor.web.bodies import FORM, media_type, spooled
from mailtailor.web.threads import in_bulk

router = APIRouter(prefix="/v1", tags=["senders"])

LONGEST_LIST = 4 * 2**20  # bytes
LIST_BODY = body_of(
    {"text/plain": {"schema": {"type": "string"}, "example": "bob@example.org\nexample.net\n"}}
)

Sender = Annotated[str, Path(description="An address or a domain.", examples=["example.net"])]
ForAll = Annotated[Rule, Query(description="The rule for every sender in the list.")]


class NewRule(BaseModel, extra="forbid"):
    rule: Rule


@router.get("/users/{user}/senders")
def list_rules(
    service: TheService,
    user: ManagedUser,
    limit: Limit = 100,
    cursor: Cursor = None,
    rule: Rule | None = None,
    search: Search = "",
) -> Page[SenderRule]:
    return senders.list_rules(service, user, limit, cursor, rule, search)


@router.post("/users/{user}/senders", openapi_extra=LIST_BODY)
async def import_rules(
    request: Request, service: TheService, user: ManagedUser, rule: ForAll
) -> senders.ListReceipt:
    """Add rules from a plain list, with an address or a domain on each line."""
    return await _import(request, service, user, rule)


@router.get("/users/{user}/senders/{sender}")
def read_rule(service: TheService, user: ManagedUser, sender: Sender) -> SenderRule:
    return senders.read_rule(service, user, sender)


@router.put("/users/{user}/senders/{sender}")
def set_rule(service: TheService, user: ManagedUser, sender: Sender, body: NewRule) -> SenderRule:
    """It acts at once. A domain covers its subdomains."""
    return senders.set_rule(service, user, sender, body.rule)


@router.delete("/users/{user}/senders/{sender}", status_code=204)
def delete_rule(service: TheService, user: ManagedUser, sender: Sender) -> None:
    senders.delete_rule(service, user, sender)


@router.get("/senders", dependencies=ADMINS_ONLY)
def list_site_rules(
    service: TheService,
    limit: Limit = 100,
    cursor: Cursor = None,
    rule: Rule | None = None,
    search: Search = "",
) -> Page[SenderRule]:
    return senders.list_rules(service, None, limit, cursor, rule, search)


@router.post("/senders", dependencies=ADMINS_ONLY, openapi_extra=LIST_BODY)
async def import_site_rules(
    request: Request, service: TheService, rule: ForAll
) -> senders.ListReceipt:
    """Add rules for every recipient from a plain list."""
    return await _import(request, service, None, rule)


@router.get("/senders/{sender}", dependencies=ADMINS_ONLY)
def read_site_rule(service: TheService, sender: Sender) -> SenderRule:
    return senders.read_rule(service, None, sender)


@router.put("/senders/{sender}", dependencies=ADMINS_ONLY)
def set_site_rule(service: TheService, sender: Sender, body: NewRule) -> SenderRule:
    """For every recipient, unless they have a rule of their own that is at least as narrow."""
    return senders.set_rule(service, None, sender, body.rule)


@router.delete("/senders/{sender}", status_code=204, dependencies=ADMINS_ONLY)
def delete_site_rule(service: TheService, sender: Sender) -> None:
    senders.delete_rule(service, None, sender)


async def _import(
    request: Request, service: Service, user: User | None, rule: Rule
) -> senders.ListReceipt:
    if media_type(request.headers.get("content-type")) == FORM:
        raise Invalid("Send the list as the body: with curl, --data-binary @FILE.")
    async with spooled(request, LONGEST_LIST) as file:
        return await in_bulk(request, _import_file, user, file, rule)


def _import_file(
    service: Service, user: User | None, file: IO[bytes], rule: Rule
) -> senders.ListReceipt:
    return senders.import_list(service, user, file.read(), rule)
