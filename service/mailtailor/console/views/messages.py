"""A user's messages: all of them, those to review, and labelling either."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from mailtailor.console.fields import MessageId, Search
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.histogram import Histogram, histogram_of
from mailtailor.console.pager import ThePager
from mailtailor.console.receipts import TheCounts
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.mail.label import Label
from mailtailor.paging import Page
from mailtailor.profiles import summaries
from mailtailor.profiles.summaries import Profile
from mailtailor.scoring import corrections, mailbox
from mailtailor.scoring.scorers import Verdict
from mailtailor.store.users import User

router = APIRouter(prefix="/users/{user}", route_class=SignedInRoute)

SHOWN = 50
REVIEWED = 20


@router.get("")
def show_messages(
    visit: TheVisit,
    user: TheUser,
    pager: ThePager,
    counts: TheCounts,
    search: Search = "",
    verdict: Verdict | Literal[""] = "",
    label: Literal["spam", "ham", "none", ""] = "",
    sort: Literal["-date", "date", "-score", "score"] = "-date",
) -> Response:
    profile = summaries.read_profile(visit.service, user)
    query = mailbox.Query(verdict or None, label or None, search.strip(), sort)
    return visit.page(
        "messages.html",
        user,
        counts=counts,
        profile=profile,
        histogram=_histogram(visit, user, profile),
        messages=mailbox.list_messages(visit.service, user, query, SHOWN, pager.cursor, count=True),
        query=query,
        pager=pager,
    )


@router.get("/review")
def show_review(visit: TheVisit, user: TheUser, pager: ThePager) -> Response:
    profile = summaries.read_profile(visit.service, user)
    messages: Page[mailbox.Message] = Page([])
    if profile.thresholds:
        query = mailbox.Query(sort="doubt")
        messages = mailbox.list_messages(visit.service, user, query, REVIEWED, pager.cursor)
    return visit.page("review.html", user, profile=profile, messages=messages, pager=pager)


@router.post("/labels")
def set_labels(
    visit: TheVisit,
    user: TheUser,
    id: Annotated[list[MessageId], Form(max_length=SHOWN)],
    shown: Annotated[list[MessageId], Form(max_length=SHOWN)],
    label: Annotated[Label | None, Form()] = None,
) -> Response:
    """Answers with all the rows that are shown, since a label also rules near copies."""
    corrections.set_labels(visit.service, user, id, label)
    profile = summaries.read_profile(visit.service, user)
    return visit.page(
        "labelled.html",
        user,
        profile=profile,
        histogram=_histogram(visit, user, profile),
        messages=mailbox.read_messages(visit.service, user, shown),
    )


def _histogram(visit: Visit, user: User, profile: Profile) -> Histogram | None:
    if profile.thresholds is None:
        return None
    return histogram_of(mailbox.all_scores(visit.service, user), profile.thresholds)
