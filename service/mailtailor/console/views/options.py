"""A user's settings, their export and their deletion."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from mailtailor.accounts import access, names, users
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pages import link, redirect
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.errors import Conflict, Invalid, Problem
from mailtailor.scoring import mailbox
from mailtailor.store.users import User
from mailtailor.web import downloads
from mailtailor.web.spreadsheet import scores_as_csv

router = APIRouter(prefix="/users/{user}", route_class=SignedInRoute)

Text = Annotated[str, Form(max_length=100_000)]


@router.get("/settings")
def show_settings(visit: TheVisit, user: TheUser) -> Response:
    return visit.page("settings.html", user, settings=visit.service.settings)


@router.post("/settings")
def change_filtering(
    visit: TheVisit,
    user: TheUser,
    percent_lost: Annotated[float | None, Form(ge=0.01, le=20)] = None,
    in_pool: Annotated[bool, Form()] = False,
) -> Response:
    share = percent_lost and round(percent_lost / 100, 8)
    return _change(visit, user, {"max_ham_lost": share, "in_pool": in_pool})


@router.post("/names")
def change_names(visit: TheVisit, user: TheUser, name: Text, aliases: Text = "") -> Response:
    access.require(visit.key, access.ADMINISTER)
    others = [line for line in aliases.splitlines() if line.strip()]
    return _change(visit, user, {"name": name, "aliases": others})


@router.get("/export")
async def export_user(visit: TheVisit, user: TheUser) -> Response:
    return await downloads.export_of(visit.request, user)


@router.get("/scores.csv")
def export_scores(visit: TheVisit, user: TheUser) -> Response:
    return scores_as_csv(visit.service, user, mailbox.Query())


@router.post("/delete")
def delete_user(visit: TheVisit, user: TheUser, confirmation: Text = "") -> Response:
    if names.fold(confirmation) != user.name:
        return _refusal(visit, user, Invalid("Nothing was deleted: that is not this user's name."))
    users.delete_user(visit.service, user)
    return redirect(link("sign-in", done="deleted") if visit.key.user else link(done="deleted"))


def _change(visit: Visit, user: User, changes: dict[str, Any]) -> Response:
    try:
        changed = users.change_user(visit.service, user, changes)
    except (Conflict, Invalid) as problem:
        return _refusal(visit, user, problem)
    return redirect(link("users", changed.name, "settings", done="saved"))


def _refusal(visit: Visit, user: User, problem: Problem) -> Response:
    settings = visit.service.settings
    return visit.page(
        "settings.html", user, problem.status, settings=settings, error=problem.detail
    )
