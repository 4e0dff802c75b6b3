"""Deliveries: making them, looking them up, and the report on them."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from mailtailor.accounts import access
from mailtailor.api.parameters import (
    ADMINS_ONLY,
    MAIL_CONTENT,
    Count,
    Cursor,
    Dmarc,
    Limit,
    ManagedUser,
    NameToDeliverTo,
    Space,
    Text,
    TheService,
    body_of,
    require_for_name,
)
from mailtailor.api.verdicts import Classified, delivered
from mailtailor.deliveries import delivering, history, report
from mailtailor.errors import Invalid
from mailtailor.mail.label import Verdict
from mailtailor.paging import CountedPage, PlausibleDate
from mailtailor.store.deliveries import Delivery, Feedback, Selection
from mailtailor.uploads import MESSAGE
from mailtailor.web.bodies import received, spooled
from mailtailor.web.threads import in_bulk, in_scoring_thread

router = APIRouter(prefix="/v1", tags=["deliveries"])

Days = Annotated[int, Query(ge=1, le=report.MOST_DAYS, description="The last so many, in UTC.")]


async def _selection(
    search: Annotated[
        Text, Query(description="Words of a sender, subject or Message-ID, or a message's id.")
    ] = "",
    verdict: Verdict | None = None,
    feedback: Feedback | None = None,
    since: PlausibleDate | None = None,
) -> Selection:
    return Selection(search, verdict, feedback, since)


Chosen = Annotated[Selection, Depends(_selection)]


@router.post(
    "/users/{user}/deliveries", response_model=Classified, openapi_extra=body_of(MAIL_CONTENT)
)
async def deliver_mail(
    request: Request,
    service: TheService,
    user: NameToDeliverTo,
    dmarc: Dmarc = None,
    folder: Annotated[Text | None, Query(description="Where it arrived. No label.")] = None,
    flagging: Annotated[bool, Query(description="The caller acts on the verdict.")] = True,
    space: Space = None,
) -> Response:
    """Answer as `classify` does, then keep the mail, unlabelled, with its verdict."""
    if "label" in request.query_params:
        raise Invalid("A delivery has no label. Send labelled mail to `mailbox`.")
    async with received(request, service.settings, space) as upload:
        # Again, since the name may have passed to another user while the body arrived.
        await require_for_name(service, request.state.key, access.DELIVER, user)
        return await delivered(request, user, upload, dmarc == "fail", folder, flagging)


@router.post("/deliveries", openapi_extra=body_of({MESSAGE: MAIL_CONTENT[MESSAGE]}))
async def deliver_to_all(
    request: Request,
    service: TheService,
    recipient: Annotated[list[str], Query(min_length=1, max_length=delivering.MOST_RECIPIENTS)],
    shared: Annotated[bool, Query(description="The caller acts on `mildest` for all.")] = False,
    dmarc: Dmarc = None,
) -> delivering.Verdicts:
    """Deliver one message to several recipients, each with their own model."""
    access.require(request.state.key, access.DELIVER)
    async with spooled(request, service.settings.max_message_size) as file:
        for name in recipient:
            await require_for_name(service, request.state.key, access.DELIVER, name)
        return await in_scoring_thread(
            request,
            lambda: delivering.deliver_to_all(
                service, recipient, file.read(), shared=shared, dmarc_failed=dmarc == "fail"
            ),
        )


@router.get("/users/{user}/deliveries")
def list_deliveries(
    service: TheService,
    user: ManagedUser,
    chosen: Chosen,
    limit: Limit = 100,
    cursor: Cursor = None,
    count: Count = False,
) -> CountedPage[Delivery]:
    """Newest first, with the verdicts that they got then."""
    return history.list_deliveries(service, user, chosen, limit, cursor, count=count)


@router.get("/deliveries", dependencies=ADMINS_ONLY)
def list_site_deliveries(
    service: TheService,
    chosen: Chosen,
    limit: Limit = 100,
    cursor: Cursor = None,
    count: Count = False,
) -> CountedPage[Delivery]:
    """The same for all users."""
    return history.list_deliveries(service, None, chosen, limit, cursor, count=count)


@router.get("/report", dependencies=ADMINS_ONLY)
async def read_site_report(
    request: Request,
    days: Days = 30,
    step: report.Step = "day",
    users: Annotated[int, Query(ge=0, le=100_000, description="How many to list.")] = 100,
) -> report.Report:
    """Deliveries, verdicts and corrections over time, and the users who lose most."""
    return await in_bulk(request, report.make_report, None, days, step, users)


@router.get("/users/{user}/report")
async def read_report(
    request: Request, user: ManagedUser, days: Days = 30, step: report.Step = "day"
) -> report.Report:
    """The same for one user."""
    return await in_bulk(request, report.make_report, user, days, step)
