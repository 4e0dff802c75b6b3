"""Keeping delivered mail and its verdict. Trouble here costs a record, and never a delivery."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from mailtailor import logs, metrics
from mailtailor.accounts import names
from mailtailor.accounts.users import find_or_create_user
from mailtailor.errors import Problem
from mailtailor.ingest import storing
from mailtailor.mail import correspondence
from mailtailor.scoring import stored_scores
from mailtailor.scoring.classify import Judged
from mailtailor.service import Service
from mailtailor.store import deliveries, messages
from mailtailor.store.database import now
from mailtailor.store.deliveries import Record
from mailtailor.store.spaces import MAIL

BYTES_OF_A_FEATURE, BYTES_OF_THE_REST = 9, 1500


class _Waiting(NamedTuple):
    name: str
    judged: Judged
    flagged: bool
    delivered_at: datetime


def keep(
    service: Service, name: str, judged: Judged, flagged: bool, folder: str | None = None
) -> None:
    """Returns at once. A message is `flagged` if the mail server is to treat it as spam."""
    user, mail, scored = judged
    name = user.name if user else names.fold(name)
    is_user = user is not None or (bool(mail.raw) and _may_become_user(service, name))
    logs.event(
        "delivery",
        user=name if is_user else None,
        message=scored.id,
        verdict=scored.verdict,
        watched_verdict=scored.watched_verdict,
        reason=scored.reason,
        score=scored.score,
        model_version=scored.model_version,
    )
    if not is_user:
        metrics.DELIVERIES.labels("no_user").inc()
        return
    mail.drop_body()
    mail.document.folder, mail.document.label = folder, None
    size = len(mail.raw) + BYTES_OF_A_FEATURE * len(mail.bag.features) + BYTES_OF_THE_REST
    if not service.backlog.add(_write, _Waiting(name, judged, flagged, now()), size):
        metrics.DELIVERIES.labels("dropped").inc()


def _may_become_user(service: Service, name: str) -> bool:
    local, _, domain = name.rpartition("@")
    return bool(local) and domain in service.settings.user_domains and names.is_possible(name)


def _write(service: Service, waiting: list[_Waiting]) -> None:
    by_user = defaultdict(list)
    for one in waiting:
        by_user[one.name, one.judged.user and one.judged.user.id].append(one)
    for theirs in by_user.values():
        for start in range(0, len(theirs), messages.BATCH):
            batch, outcome = theirs[start : start + messages.BATCH], "dropped"
            try:
                _write_for_one_user(service, batch)
                outcome = "kept"
            except Problem as problem:
                logs.warn("deliveries.dropped", count=len(batch), detail=problem.detail)
            except Exception:
                logs.crash("deliveries.crashed", count=len(batch))
            metrics.DELIVERIES.labels(outcome).inc(len(batch))


def _write_for_one_user(service: Service, batch: Sequence[_Waiting]) -> None:
    user = batch[0].judged.user or find_or_create_user(service, batch[0].name, MAIL)
    flagged = {one.judged.mail.id for one in batch if one.flagged}
    mail = [one.judged.mail for one in batch]
    with stored_scores.changing(service, user) as (tx, user, scorer):
        storing.as_delivered(service, tx, user, scorer, mail, flagged)
        deliveries.add(tx, user.id, [_record(one) for one in batch])


def _record(waiting: _Waiting) -> Record:
    _, mail, scored = waiting.judged
    return Record(
        id=scored.id,
        delivered_at=waiting.delivered_at,
        verdict=scored.watched_verdict or scored.verdict,
        flagged=waiting.flagged,
        watch_only=scored.watched_verdict is not None,
        score=scored.score,
        spam_threshold=scored.spam_threshold,
        reason=scored.reason,
        model_version=scored.model_version,
        sender=mail.document.sender,
        sender_name=mail.document.sender_name,
        subject=mail.document.subject,
        message_id=correspondence.message_id(mail.raw),
    )
