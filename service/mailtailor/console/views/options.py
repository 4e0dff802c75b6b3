"""A user's settings, their sign-in links, their export and their deletion."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Response

from mailtailor.accounts import access, names, sessions, users
from mailtailor.console.fields import Search
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pager import ThePager
from mailtailor.console.pages import link, redirect
from mailtailor.console.views.rules import listed_rules
from mailtailor.console.visits import TheUser, TheVisit
from mailtailor.errors import Invalid
from mailtailor.scoring import mailbox
from mailtailor.web import downloads
from mailtailor.web.spreadsheet import scores_as_csv

router = APIRouter(prefix="/users/{user}", route_class=SignedInRoute)

Text = Annotated[str, Form(max_length=100_000)]


@router.get("/settings")
def show_settings(visit: TheVisit, user: TheUser, pager: ThePager, search: Search = "") -> Response:
    rules = listed_rules(visit, user, search, pager)
    return visit.page("settings.html", user, settings=visit.service.settings, **rules)


@router.post("/settings")
def change_filtering(
    visit: TheVisit,
    user: TheUser,
    percent_lost: Annotated[float | None, Form(ge=0.01, le=20)] = None,
    in_pool: Annotated[bool, Form()] = False,
    watch_only: Annotated[bool | None, Form()] = None,
) -> Response:
    share = percent_lost and round(percent_lost / 100, 8)
    options = {"max_ham_lost": share, "in_pool": in_pool, "watch_only": watch_only}
    users.change_user(visit.service, user, options)
    return visit.done("Saved.")


@router.post("/names")
def change_names(visit: TheVisit, user: TheUser, name: Text, aliases: Text = "") -> Response:
    access.require(visit.key, access.ADMINISTER)
    others = [alias for alias in re.split(r"[,;\n]", aliases) if alias.strip()]
    changed = users.change_user(visit.service, user, {"name": name, "aliases": others})
    if changed.name == user.name:
        return visit.done("Saved.")
    return redirect(link("users", changed.name, "settings", done="saved"))


@router.post("/sign-in-links")
def create_sign_in_link(visit: TheVisit, user: TheUser) -> Response:
    access.require(visit.key, access.ADMINISTER)
    # The browser's word for where the console is holds behind any proxy.
    url = visit.request.headers.get("origin") or str(visit.request.base_url)
    made = sessions.new_owners_link(visit.service, user, url, sessions.OWNERS_LINK_HOURS)
    is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    return visit.page("owners_link.html", made=made, is_local=is_local, notice="The link is ready.")


@router.post("/sign-in-links/revoke")
def revoke_sign_in_links(visit: TheVisit, user: TheUser) -> Response:
    access.require(visit.key, access.ADMINISTER)
    sessions.revoke_owners_links(visit.service, user)
    return visit.done("No link signs this user in any more.")


@router.get("/export")
async def export_user(visit: TheVisit, user: TheUser) -> Response:
    return await downloads.export_of(visit.request, user)


@router.get("/scores.csv")
def export_scores(visit: TheVisit, user: TheUser) -> Response:
    return scores_as_csv(visit.service, user, mailbox.Query())


@router.post("/delete")
def delete_user(visit: TheVisit, user: TheUser, confirmation: Text = "") -> Response:
    if names.fold(confirmation) != user.name:
        raise Invalid("Nothing was deleted: that is not this user's name.")
    users.delete_user(visit.service, user)
    return redirect(
        link("sign-in", done="deleted") if visit.key.user else link("users", done="deleted")
    )
