"""Scoring mail and keeping it. The verdict is given first, and the record is written later."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from mailtailor.accounts.names import fold
from mailtailor.deliveries.recording import keep
from mailtailor.mail.label import Verdict
from mailtailor.scoring.classify import (
    Judged,
    Scored,
    Unscored,
    judge_for,
    judge_message,
    judge_upload,
)
from mailtailor.scoring.recipients import Recipient
from mailtailor.service import Service
from mailtailor.uploads import Upload

MOST_MESSAGES = 10_000  # of one request, which all wait in memory
MOST_RECIPIENTS = 1000  # as many as Postfix takes by default

_MILDEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class Verdicts:
    """One item for each recipient, in order. `mildest` is for where one verdict must serve all."""

    items: list[Scored]
    mildest: Scored


def deliver(
    service: Service,
    name: str,
    upload: Upload,
    *,
    dmarc_failed: bool = False,
    folder: str | None = None,
    flagging: bool = True,
) -> list[Scored | Unscored]:
    most = min(MOST_MESSAGES, service.settings.max_messages_per_classify)
    outcomes = []
    for outcome in judge_upload(service, name, upload, most, dmarc_failed=dmarc_failed):
        if isinstance(outcome, Judged):
            outcome.mail.drop_body()
        outcomes.append(outcome)
    for outcome in outcomes:  # only now, so that a request that is refused keeps nothing
        if isinstance(outcome, Judged):
            keep(service, name, outcome, flagging and outcome.scored.verdict == "spam", folder)
    return [outcome.scored if isinstance(outcome, Judged) else outcome for outcome in outcomes]


def deliver_message(
    service: Service, recipient: Recipient, raw: bytes, *, dmarc_failed: bool = False
) -> Scored:
    judged = judge_for(service, recipient, raw, dmarc_failed=dmarc_failed)
    keep(service, recipient.name, judged, judged.scored.verdict == "spam")
    return judged.scored


def deliver_to_all(
    service: Service,
    names: Sequence[str],
    raw: bytes,
    *,
    shared: bool = False,
    dmarc_failed: bool = False,
) -> Verdicts:
    """With `shared`, the caller acts on the mildest verdict for everyone."""
    everyone = judge_message(service, names, raw, dmarc_failed=dmarc_failed)
    items = [judged.scored for judged in everyone]
    mildest = mildest_of(items)
    reached: set[int | str] = set()
    for name, judged in zip(names, everyone, strict=True):
        if (who := judged.user.id if judged.user else fold(name)) not in reached:
            reached.add(who)
            keep(service, name, judged, (mildest if shared else judged.scored).verdict == "spam")
    return Verdicts(items, mildest)


def mildest_of(items: Iterable[Scored]) -> Scored:
    return min(items, key=lambda item: (_MILDEST_FIRST.index(item.verdict), item.score))
