"""Whether the site's filtering works and is safe, and which users need attention."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import Literal

from mailtailor.deliveries.history import list_deliveries
from mailtailor.deliveries.report import Report, Step, UserTally, make_report
from mailtailor.service import Service
from mailtailor.store import health, spaces
from mailtailor.store.deliveries import Selection

MOST_CONCERNS = 10
# A filter that misses spam needs attention when it catches under this share of at least so many.
LEAST_CAUGHT, FEWEST_MISSED = 0.5, 5


@dataclass(frozen=True)
class Concern:
    user: str
    kind: Literal["loses-ham", "training-failed", "misses-spam", "warning"]
    detail: str


@dataclass(frozen=True)
class Health:
    """`concerns` has the gravest of each user, gravest first; `concern_count` counts them all."""

    report: Report
    has_model: bool
    last_delivered_at: datetime | None
    concerns: list[Concern]
    concern_count: int
    users: int
    users_watching: int  # by a choice of their own, as are those below
    users_flagging: int


def check_health(service: Service, days: int, step: Step) -> Health:
    report = make_report(service, None, days, step, most_users=None)
    latest = list_deliveries(service, None, Selection(), 1).items
    with service.db.reading() as tx:
        has_model = spaces.base_id(tx, spaces.MAIL) is not None
        limits, modes = health.own_limits(tx), health.count_by_watch_only(tx)
        errors, warnings = health.training_errors(tx), health.model_warnings(tx)
    gravest: dict[str, Concern] = {}
    for concern in chain(
        _losing_ham(report.users, limits, service.settings.max_ham_lost),
        (Concern(user, "training-failed", error) for user, error in errors.items()),
        _missing_spam(report.users),
        (Concern(user, "warning", warning) for user, warning in warnings.items()),
    ):
        gravest.setdefault(concern.user, concern)
    return Health(
        report=replace(report, users=[]),
        has_model=has_model,
        last_delivered_at=latest[0].delivered_at if latest else None,
        concerns=list(gravest.values())[:MOST_CONCERNS],
        concern_count=len(gravest),
        users=sum(modes.values()),
        users_watching=modes.get(True, 0),
        users_flagging=modes.get(False, 0),
    )


def _losing_ham(
    tallies: list[UserTally], own_limits: Mapping[str, float], usual_limit: float
) -> Iterator[Concern]:
    for tally in tallies:
        limit = own_limits.get(tally.user, usual_limit)
        if (tally.ham_lost or 0) > limit:
            share = (
                f"{tally.ham_lost:.1%} of their wanted mail, against a limit of {100 * limit:g}%"
            )
            yield Concern(tally.user, "loses-ham", f"They rescued {tally.rescued:,}: {share}.")


def _missing_spam(tallies: list[UserTally]) -> Iterator[Concern]:
    for tally in sorted(tallies, key=lambda tally: -tally.missed):
        if tally.missed >= FEWEST_MISSED and (caught := tally.spam_caught or 0) < LEAST_CAUGHT:
            detail = f"They reported {tally.missed:,} as missed. {caught:.0%} of spam was caught."
            yield Concern(tally.user, "misses-spam", detail)
