"""Allow and deny rules: a user's, which their settings show, and the site's."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from mailtailor.accounts import access
from mailtailor.console import wording
from mailtailor.console.fields import Search, Sender
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pager import Pager, ThePager
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.mail.label import Rule
from mailtailor.scoring import senders
from mailtailor.store.users import User

router = APIRouter(route_class=SignedInRoute)

SHOWN = 20

NewRule = Annotated[Rule | None, Form()]


def listed_rules(visit: Visit, user: User | None, search: str, pager: Pager) -> dict[str, object]:
    """What rules.html needs."""
    rules = senders.list_rules(visit.service, user, SHOWN, pager.cursor, search=search.strip())
    return {"rules": rules, "search": search, "pager": pager}


@router.get("/senders")
def show_site_rules(visit: TheVisit, pager: ThePager, search: Search = "") -> Response:
    access.require(visit.key, access.ADMINISTER)
    return visit.page("senders.html", None, **listed_rules(visit, None, search, pager))


@router.post("/senders")
def change_site_rule(visit: TheVisit, sender: Sender = "", rule: NewRule = None) -> Response:
    access.require(visit.key, access.ADMINISTER)
    return visit.done(change_rule(visit, None, sender, rule))


@router.post("/users/{user}/senders")
def change_own_rule(
    visit: TheVisit, user: TheUser, sender: Sender = "", rule: NewRule = None
) -> Response:
    return visit.done(change_rule(visit, user, sender, rule))


def change_rule(visit: Visit, user: User | None, sender: str, rule: Rule | None) -> str:
    """No rule removes the one that the sender has. Returns what to tell the person."""
    if rule:
        return wording.ruled(senders.set_rule(visit.service, user, sender, rule).sender, rule)
    senders.delete_rule(visit.service, user, sender)
    return wording.ruled(sender, None)
