"""A user's mail: adding, classifying, listing, labelling."""

from dataclasses import dataclass
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from mailtailor.accounts import access
from mailtailor.api.parameters import (
    MAIL_CONTENT,
    Count,
    Cursor,
    Dmarc,
    HowLabelled,
    Limit,
    ManagedUser,
    NameToClassifyFor,
    NameToTeach,
    Search,
    Space,
    TaughtUser,
    TheService,
    body_of,
    require_for_name,
)
from mailtailor.api.verdicts import Classified, classified
from mailtailor.ingest import retention, uploading
from mailtailor.mail.label import Label
from mailtailor.paging import CountedPage
from mailtailor.scoring import corrections, mailbox, rescoring
from mailtailor.scoring.scorers import Verdict
from mailtailor.store.listing import Sort
from mailtailor.store.users import User
from mailtailor.web.bodies import received
from mailtailor.web.spreadsheet import scores_as_csv
from mailtailor.web.threads import in_bulk, to_store

LARGE_MAILBOX = 1000  # messages

router = APIRouter(prefix="/v1/users/{user}", tags=["mail"])


class NewLabel(BaseModel, extra="forbid"):
    label: Label


@dataclass
class Labelled:
    id: str
    label: Label | None
    changed: bool


async def _query(
    verdict: Verdict | None = None,
    label: Literal["spam", "ham", "none"] | None = None,
    search: Search = "",
    sort: Annotated[Sort, Query(description="`doubt`: the unlabelled, least sure first.")] = "id",
) -> mailbox.Query:
    return mailbox.Query(verdict, label, search, sort)


async def _listed_user(request: Request, service: TheService, user: ManagedUser) -> User:
    """A listing brings the scores up to date, which for a large mailbox is bulk work."""
    is_large = user.message_count > LARGE_MAILBOX
    if is_large and await to_thread.run_sync(rescoring.is_behind, service, user):
        await in_bulk(request, rescoring.catch_up, user)
    return user


Chosen = Annotated[mailbox.Query, Depends(_query)]
ListedUser = Annotated[User, Depends(_listed_user)]


@router.post("/classify", response_model=Classified, openapi_extra=body_of(MAIL_CONTENT))
async def classify_mail(
    request: Request,
    service: TheService,
    user: NameToClassifyFor,
    explain: Annotated[bool, Query(description="Add the words that moved the score.")] = False,
    dmarc: Dmarc = None,
    space: Space = None,
) -> Response:
    """Score mail without storing it. A name that no user has gets the base model."""
    async with received(request, service.settings, space) as upload:
        return await classified(request, user, upload, explain, dmarc == "fail")


@router.post("/mailbox", openapi_extra=body_of(MAIL_CONTENT))
async def add_mail(
    request: Request,
    service: TheService,
    user: NameToTeach,
    rules: HowLabelled,
    space: Space = None,
) -> uploading.Receipt:
    """Add mail to a mailbox, creating the user. Sending it again adds nothing."""
    async with received(request, service.settings, space) as upload:
        # Again, since the name may have passed to another user while the body arrived.
        await require_for_name(service, request.state.key, access.TEACH, user)
        return await to_store(request, upload, uploading.add_to_mailbox, user, upload, rules)


@router.get(
    "/scores",
    response_model=CountedPage[mailbox.Message],
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def list_scores(
    request: Request,
    service: TheService,
    user: ListedUser,
    query: Chosen,
    limit: Limit = 100,
    cursor: Cursor = None,
    format: Annotated[Literal["json", "csv"] | None, Query(description="CSV is unpaged.")] = None,
    count: Count = False,
) -> CountedPage[mailbox.Message] | Response:
    """The scores of a user's stored mail."""
    if format == "csv" or (not format and request.headers.get("accept", "").startswith("text/csv")):
        return scores_as_csv(service, user, query)
    return mailbox.list_messages(service, user, query, limit, cursor, need_scores=True, count=count)


@router.get("/messages")
def list_messages(
    service: TheService,
    user: ListedUser,
    query: Chosen,
    limit: Limit = 100,
    cursor: Cursor = None,
    count: Count = False,
) -> CountedPage[mailbox.Message]:
    """As `scores`, but it also answers while the space has no model."""
    return mailbox.list_messages(service, user, query, limit, cursor, count=count)


@router.get("/messages/{id}")
def read_message(service: TheService, user: ListedUser, id: str) -> mailbox.Message:
    return mailbox.read_message(service, user, id)


@router.delete("/messages/{id}", status_code=204)
def delete_message(service: TheService, user: ManagedUser, id: str) -> None:
    mailbox.delete_message(service, user, id)


@router.delete("/expired", status_code=204)
def forget_expired(service: TheService, user: ManagedUser) -> None:
    """Let imports bring back the mail that retention has removed."""
    retention.forget_expired(service, user)


@router.put("/messages/{id}/label")
def set_label(service: TheService, user: TaughtUser, id: str, body: NewLabel) -> Labelled:
    """It decides at once for this message and its near copies."""
    return Labelled(id, body.label, corrections.set_label(service, user, id, body.label))


@router.delete("/messages/{id}/label")
def forget_label(service: TheService, user: TaughtUser, id: str) -> Labelled:
    return Labelled(id, None, corrections.set_label(service, user, id, None))
