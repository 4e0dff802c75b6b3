"""Looking through a user's stored messages, and deleting them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from pydantic import FiniteFloat, TypeAdapter

from mailtailor import paging
from mailtailor.logs import audit
from mailtailor.mail.label import Label, Reason, Source
from mailtailor.paging import CountedPage
from mailtailor.scoring import rescoring, scorers, stored_scores
from mailtailor.scoring.corrections import unknown_message
from mailtailor.scoring.scorers import ModelKind, Scorer, Verdict, score_of
from mailtailor.service import Service
from mailtailor.store import deliveries, expired, listing, messages, users
from mailtailor.store.database import now
from mailtailor.store.listing import Listed, Selection, Sort
from mailtailor.store.users import User

DecidedBy = Literal["model", "label", "near-copy"]

_DECIDED_BY: dict[Reason, DecidedBy] = {"label": "label", "near-copy": "near-copy"}
_BY_ID: TypeAdapter[Any] = TypeAdapter(tuple[str, str])
_BY_NUMBER: TypeAdapter[Any] = TypeAdapter(tuple[FiniteFloat, str])
_BY_DATE: TypeAdapter[Any] = TypeAdapter(tuple[paging.PlausibleDate, str])


@dataclass(slots=True)
class Message:
    """`reason` says what decided the verdict. The older `decided_by` knows only of labels."""

    id: str
    sender: str
    sender_name: str
    subject: str
    date: datetime | None
    folder: str | None
    label: Label | None
    label_source: Source | None
    score: float | None = None
    verdict: Verdict | None = None
    margin: float | None = None
    reason: Reason | None = None
    decided_by: DecidedBy | None = None
    model: ModelKind | None = None
    model_version: int | None = None


@dataclass(frozen=True)
class Query:
    verdict: Verdict | None = None
    label: Label | Literal["none"] | None = None
    search: str = ""
    sort: Sort = "id"


def list_messages(
    service: Service,
    user: User,
    query: Query,
    limit: int,
    cursor: str | None = None,
    *,
    need_scores: bool = False,
    count: bool = False,
) -> CountedPage[Message]:
    shape = {"id": _BY_ID, "date": _BY_DATE}.get(query.sort.lstrip("-"), _BY_NUMBER)
    after = paging.position(cursor, shape)
    selection = Selection(search=query.search, label=query.label, undecided=query.sort == "doubt")
    with rescoring.viewing(service, user) as (tx, user, scorer):
        if scorer is None and (need_scores or query.verdict or shape is _BY_NUMBER):
            raise scorers.no_model(user.space)
        if scorer and query.verdict:
            selection = _with_verdict(selection, scorer, query.verdict)
        # A label teaches most where the model is least sure: midway between the thresholds.
        doubtful = (scorer.ham_below + scorer.spam_above) / 2 if scorer else 0
        found = listing.page(tx, user.id, selection, limit + 1, query.sort, after, doubtful)
        total = None
        if count:  # a search for something rare has read every row, and need not again
            is_whole = after is None and len(found) <= limit
            total = len(found) if is_whole else listing.count(tx, user.id, selection)
    page = paging.cut(found, limit, lambda pair: pair[1])
    return CountedPage([_message(m, scorer) for m, _ in page.items], page.next_cursor, total)


def read_message(service: Service, user: User, message_id: str) -> Message:
    for message in read_messages(service, user, [message_id]):
        return message
    raise unknown_message(user.name, message_id)


def read_messages(service: Service, user: User, ids: Sequence[str]) -> list[Message]:
    with rescoring.viewing(service, user) as (tx, user, scorer):
        found = listing.page(tx, user.id, Selection(ids=ids), limit=len(ids))
    return [_message(listed, scorer) for listed, _ in found]


def all_scores(service: Service, user: User) -> list[float]:
    with rescoring.viewing(service, user) as (tx, user, _):
        return [score_of(margin) for margin in listing.margins(tx, user.id)]


def delete_message(service: Service, user: User, message_id: str) -> None:
    if not delete_messages(service, user, [message_id]):
        raise unknown_message(user.name, message_id)


def delete_messages(
    service: Service, user: User, ids: Sequence[str], *, expiring: bool = False
) -> int:
    """If `expiring`, labelled mail stays, and imports don't bring the rest back."""
    with stored_scores.changing(service, user) as (tx, user, _):
        found = [m for m in messages.words(tx, user.id, ids) if not (expiring and m.label)]
        if not found:
            return 0
        messages.remove(tx, user.id, [m.id for m in found])
        if expiring:
            expired.add(tx, user.id, [expired.Expired(m.id, m.seen, now()) for m in found])
        else:
            deliveries.erase_headers(tx, user.id, [m.id for m in found])
        labelled = [m for m in found if m.label]
        user = users.note_change(tx, user, messages=-len(found), labels=-len(labelled) or None)
        if any(m.label_source for m in found):
            stored_scores.note_labels(tx, user, labelled)
    audit("messages.deleted", user=user.name, count=len(found), labels=len(labelled))
    return len(found)


def _with_verdict(selection: Selection, scorer: Scorer, verdict: Verdict) -> Selection:
    match verdict:
        case "spam":
            return replace(selection, above=scorer.spam_above)
        case "ham":
            return replace(selection, below=scorer.ham_below)
        case "unsure":
            return replace(selection, between=(scorer.ham_below, scorer.spam_above))


def _message(m: Listed, scorer: Scorer | None) -> Message:
    source = m.label_source if m.label else None
    message = Message(m.id, m.sender, m.sender_name, m.subject, m.date, m.folder, m.label, source)
    if scorer and m.margin is not None:
        message.margin, message.score = m.margin, score_of(m.margin)
        message.verdict = scorer.verdict(m.margin)
        message.reason, message.decided_by = m.reason, _DECIDED_BY.get(m.reason, "model")
        message.model, message.model_version = scorer.kind, scorer.version
    return message
