"""Trying a message on a user's model, or on the base model."""

from collections.abc import Sequence

from anyio import to_thread
from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from mailtailor.accounts import access
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.highlights import highlight
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.errors import Invalid
from mailtailor.reports.spamminess import margin_of, of_margin
from mailtailor.scoring.classify import Term
from mailtailor.scoring.inspection import Inspection, inspect, inspect_text
from mailtailor.store.users import User
from mailtailor.web.bodies import upload_of
from mailtailor.web.limits import allow
from mailtailor.web.threads import in_bulk

router = APIRouter(route_class=SignedInRoute)

CHARACTERS_SHOWN = 20_000
WORDS_LISTED = 12
NOBODY = ""  # no user can have this name, so it gets the base model


@router.get("/try")
def show_base_trial(visit: TheVisit) -> Response:
    access.require(visit.key, access.ADMINISTER)
    return visit.page("try.html")


@router.get("/users/{user}/try")
def show_trial(visit: TheVisit, user: TheUser) -> Response:
    return visit.page("try.html", user)


@router.post("/try")
async def try_on_base(visit: TheVisit) -> Response:
    access.require(visit.key, access.ADMINISTER)
    return await _receive(visit, None)


@router.post("/users/{user}/try")
async def try_on_user(visit: TheVisit, user: TheUser) -> Response:
    return await _receive(visit, user)


async def _receive(visit: Visit, user: User | None) -> Response:
    limit = visit.service.settings.max_message_size
    allow(visit.request.scope, limit)
    async with visit.request.form(max_part_size=limit) as form:
        result = await _inspect(visit, user.name if user else NOBODY, form)
    return await to_thread.run_sync(_explain, visit, result)


async def _inspect(visit: Visit, name: str, form: FormData) -> Inspection:
    if (upload := upload_of(form)).files:
        return await in_bulk(visit.request, inspect, name, upload)
    if isinstance(pasted := form.get("text"), str) and pasted.strip():
        return await in_bulk(visit.request, inspect_text, name, pasted)
    raise Invalid("Paste a message, or choose a file.")


def _explain(visit: Visit, result: Inspection) -> Response:
    terms = result.scored.explanation or []
    words = [term for term in terms if term.kind == "word"]
    in_text, in_subject = _weights(words, ""), _weights(words, "subject:")
    both = {word: weight + in_subject.get(word, 0) for word, weight in in_text.items()}
    strongest = max((abs(term.weight) for term in words), default=1)
    # A label or a sender overrules the model, whose own opinion is what the page explains.
    margin = sum(term.weight for term in terms if term.kind in ("word", "intercept"))
    threshold = margin_of(result.scored.spam_threshold)
    return visit.page(
        "explanation.html",
        result=result,
        subject=highlight(result.subject, in_subject | both, strongest),
        text=highlight(result.text[:CHARACTERS_SHOWN], in_text, strongest),
        cut_off=max(0, len(result.text) - CHARACTERS_SHOWN),
        strongest=strongest,
        listed=words[:WORDS_LISTED],
        others=words[WORDS_LISTED:],
        start=margin - sum(term.weight for term in words) - threshold,
        by_words=of_margin(margin, threshold),
    )


def _weights(words: Sequence[Term], prefix: str) -> dict[str, float]:
    return {t.word[len(prefix) :]: t.weight for t in words if t.word and t.word.startswith(prefix)}
