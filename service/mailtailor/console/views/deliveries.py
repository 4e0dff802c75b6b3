"""Delivered mail with the reason for each verdict, and correcting it in one click."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Response

from mailtailor.accounts import access
from mailtailor.console import wording
from mailtailor.console.fields import MessageId, Search, Sender
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pager import Pager, ThePager
from mailtailor.console.views.rules import change_rule
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.deliveries.history import list_deliveries
from mailtailor.errors import NotFound
from mailtailor.mail.label import Label, Rule, Verdict
from mailtailor.scoring import corrections, senders
from mailtailor.store.deliveries import Delivery, Feedback, Selection
from mailtailor.store.users import User

router = APIRouter(route_class=SignedInRoute)

SHOWN = 50


async def _selection(
    search: Search = "", verdict: Verdict | Literal[""] = "", feedback: Feedback | Literal[""] = ""
) -> Selection:
    return Selection(search, verdict or None, feedback or None)


Chosen = Annotated[Selection, Depends(_selection)]


@router.get("/deliveries")
def show_site_deliveries(visit: TheVisit, chosen: Chosen, pager: ThePager) -> Response:
    access.require(visit.key, access.ADMINISTER)
    return _show(visit, None, chosen, pager)


@router.get("/users/{user}/deliveries")
def show_deliveries(visit: TheVisit, user: TheUser, chosen: Chosen, pager: ThePager) -> Response:
    return _show(visit, user, chosen, pager)


@router.post("/users/{user}/deliveries/label")
def label_delivery(
    visit: TheVisit,
    user: TheUser,
    id: Annotated[MessageId, Form()],
    label: Annotated[Label | None, Form()] = None,
) -> Response:
    try:
        corrections.set_label(visit.service, user, id, label)
    except NotFound as problem:
        raise NotFound(wording.NOT_STORED) from problem
    return _corrected(visit, user, wording.LABELLED[label], id)


@router.post("/users/{user}/deliveries/rule")
def rule_on_delivery(
    visit: TheVisit,
    user: TheUser,
    id: Annotated[MessageId, Form()],
    sender: Sender,
    rule: Annotated[Rule | None, Form()] = None,
) -> Response:
    return _corrected(visit, user, change_rule(visit, user, sender, rule), id, sender)


def _show(visit: Visit, user: User | None, chosen: Selection, pager: Pager) -> Response:
    found = list_deliveries(visit.service, user, chosen, SHOWN, pager.cursor, count=True)
    rules = _rules_on(visit, found.items)
    return visit.page("deliveries.html", user, found=found, rules=rules, chosen=chosen, pager=pager)


def _corrected(visit: Visit, user: User, notice: str, *searches: str) -> Response:
    """With the rows that may have changed. New mail has perhaps moved them to another page."""
    pages = (list_deliveries(visit.service, user, Selection(text), SHOWN) for text in searches)
    found = [delivery for page in pages for delivery in page.items]
    return visit.page("corrected.html", notice=notice, found=found, rules=_rules_on(visit, found))


def _rules_on(visit: Visit, deliveries: Sequence[Delivery]) -> dict[str, dict[str, Rule | None]]:
    """By user and sender."""
    addresses = defaultdict(set)
    for delivery in deliveries:
        addresses[delivery.user].add(delivery.sender)
    return {
        name: senders.rules_naming(visit.service, access.reach(visit.service, visit.key, name), own)
        for name, own in addresses.items()
    }
