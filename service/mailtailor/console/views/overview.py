"""All users, corpora and recent jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from mailtailor.accounts import access
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pager import ThePager
from mailtailor.console.pages import link, redirect
from mailtailor.console.views.training import recent_jobs
from mailtailor.console.visits import TheVisit
from mailtailor.ingest import corpora
from mailtailor.profiles import summaries

router = APIRouter(route_class=SignedInRoute)

USERS_SHOWN = 25


@router.get("/")
def show_overview(
    visit: TheVisit, pager: ThePager, search: Annotated[str, Query(max_length=200)] = ""
) -> Response:
    if visit.key.user:
        return redirect(link("users", visit.key.user))
    access.require(visit.key, access.ADMINISTER)
    return visit.page(
        "overview.html",
        users=summaries.list_users(visit.service, USERS_SHOWN, pager.cursor, search.strip()),
        corpora=corpora.list_corpora(visit.service),
        jobs=recent_jobs(visit),
        search=search,
        pager=pager,
    )
