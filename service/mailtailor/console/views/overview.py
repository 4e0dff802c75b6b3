"""The administrator's first page: is it working, and is it safe?"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from mailtailor.accounts import access
from mailtailor.console.charts import BarChart, Column, Tick, bar_chart
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pages import link, redirect
from mailtailor.console.visits import TheVisit
from mailtailor.deliveries.health import check_health
from mailtailor.deliveries.report import Report, Step
from mailtailor.scoring import watch_only
from mailtailor.store.database import now
from mailtailor.web.threads import in_bulk

router = APIRouter(route_class=SignedInRoute)

SPANS = {7: "7 days", 30: "30 days", 90: "90 days", 365: "A year"}
MOST_DAILY_BARS = 90
TICKS = 4
SILENCE = timedelta(days=1)  # without a delivery, after which something is probably wrong

# What each chart stacks: a period's field, and the tone that it is drawn in.
VERDICTS = {"ham": "ham", "unsure": "unsure", "spam": "spam"}
CORRECTIONS = {"rescued": "spam", "missed": "unsure"}


@router.get("/")
async def show_overview(
    visit: TheVisit, days: Annotated[int, Query(ge=1, le=max(SPANS))] = 30
) -> Response:
    if visit.key.user:
        return redirect(link("users", visit.key.user))
    access.require(visit.key, access.ADMINISTER)
    step: Step = "day" if days <= MOST_DAILY_BARS else "week"
    health = await in_bulk(visit.request, check_health, days, step)
    last = health.last_delivered_at
    return visit.page(
        "overview.html" if health.users else "first_visit.html",
        health=health,
        is_silent=last is not None and now() - last > SILENCE,
        verdicts=_chart(health.report, VERDICTS),
        corrections=_chart(health.report, CORRECTIONS),
        settings=visit.service.settings,
        days=days,
        spans=SPANS,
    )


@router.post("/watch-only")
def switch_watch_only(visit: TheVisit, is_on: Annotated[bool, Form()]) -> Response:
    access.require(visit.key, access.ADMINISTER)
    watch_only.switch_site(visit.service, is_on)
    return visit.done(f"Watch-only mode is {'on' if is_on else 'off'}.")


def _chart(report: Report, tones: dict[str, str]) -> BarChart:
    days, columns = [f"{p.start.day} {p.start:%b}" for p in report.periods], []
    for day, period in zip(days, report.periods, strict=True):
        counts = {field: getattr(period, field) for field in tones}
        said = ", ".join(f"{count:,} {field}" for field, count in counts.items())
        title = f"{'Week of ' if report.step == 'week' else ''}{day}: {said}"
        columns.append(Column(title, {tones[field]: count for field, count in counts.items()}))
    return bar_chart(columns, _ticks(days))


def _ticks(names: Sequence[str]) -> list[Tick]:
    """Evenly, back from the last."""
    places = range(len(names) - 1, -1, -max(1, (len(names) - 1) // (TICKS - 1)))
    return [Tick((place + 0.5) / len(names), names[place]) for place in places]
