"""How well the filter is doing, as far as its users' corrections tell."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Literal

from mailtailor.scoring.watch_only import is_watch_only
from mailtailor.service import Service
from mailtailor.store import deliveries
from mailtailor.store.database import now
from mailtailor.store.users import User

Step = Literal["day", "week", "month"]

MOST_DAYS = 3660


@dataclass(frozen=True)
class Tally:
    """Deliveries by verdict, and what their owners made of them.

    `flagged` is the spam that the mail server was told of, so none while only watching. Of the
    verdicts of spam, the `rescued` were labelled ham and the `confirmed` spam. The `missed` got
    another verdict and were labelled spam. `ham_lost` and `spam_caught` are shares that take every
    verdict that nobody corrected to be right.
    """

    deliveries: int
    ham: int
    unsure: int
    spam: int
    flagged: int
    rescued: int
    confirmed: int
    missed: int
    ham_lost: float | None
    spam_caught: float | None


@dataclass(frozen=True)
class Period(Tally):
    start: date


@dataclass(frozen=True)
class UserTally(Tally):
    user: str


@dataclass(frozen=True)
class Report:
    """Days are those of UTC. `users` begins with those who lost most; `user_count` counts all."""

    since: date
    step: Step
    watch_only: bool
    total: Tally
    periods: list[Period]
    users: list[UserTally]
    user_count: int


def make_report(
    service: Service,
    user: User | None,
    days: int = 30,
    step: Step = "day",
    most_users: int | None = 100,
) -> Report:
    """Of the last `days`, today included. With no user, of the whole site."""
    since = now().date() - timedelta(days - 1)
    total: Counter[str] = Counter()
    by_user: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_period: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for day in range(days):  # a period without mail is worth seeing
        by_period[_start(since + timedelta(day), step)] = Counter()
    with service.db.reading() as tx:
        watch_only = is_watch_only(service, tx, user)
        midnight = datetime.combine(since, time.min, UTC)
        for count in deliveries.counts(tx, user.id if user else None, midnight):
            for counter in (total, by_user[count.user], by_period[_start(count.day, step)]):
                counter[count.of] += count.number
    users = [UserTally(**_figures(counts), user=name) for name, counts in by_user.items()]
    users.sort(key=lambda u: (-u.rescued, -(u.ham_lost or 0), -u.missed, -u.spam, u.user))
    return Report(
        since=since,
        step=step,
        watch_only=watch_only,
        total=Tally(**_figures(total)),
        periods=[Period(**_figures(by_period[start]), start=start) for start in sorted(by_period)],
        users=users[:most_users],
        user_count=len(users),
    )


def _start(day: date, step: Step) -> date:
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[step])


def _figures(counts: Counter[str]) -> dict[str, Any]:
    delivered = counts["ham"] + counts["unsure"] + counts["spam"]
    caught = counts["spam"] - counts["rescued"]
    spam = caught + counts["missed"]
    counted = ("ham", "unsure", "spam", "flagged", "rescued", "confirmed", "missed")
    return {name: counts[name] for name in counted} | {
        "deliveries": delivered,
        "ham_lost": counts["rescued"] / (delivered - spam) if delivered > spam else None,
        "spam_caught": caught / spam if spam else None,
    }
