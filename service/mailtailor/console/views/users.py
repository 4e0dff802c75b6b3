"""All users, corpora and recent jobs."""

from fastapi import APIRouter, Response

from mailtailor.accounts import access
from mailtailor.console.fields import Search
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pager import ThePager
from mailtailor.console.views.training import recent_jobs
from mailtailor.console.visits import TheVisit
from mailtailor.ingest import corpora
from mailtailor.profiles import summaries

router = APIRouter(route_class=SignedInRoute)

USERS_SHOWN = 25


@router.get("/users")
def show_users(visit: TheVisit, pager: ThePager, search: Search = "") -> Response:
    access.require(visit.key, access.ADMINISTER)
    return visit.page(
        "users.html",
        users=summaries.list_users(visit.service, USERS_SHOWN, pager.cursor, search.strip()),
        corpora=corpora.list_corpora(visit.service),
        jobs=recent_jobs(visit),
        search=search,
        pager=pager,
    )
