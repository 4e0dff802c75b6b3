"""What load balancers and Prometheus ask for."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from mailtailor import __version__, metrics
from mailtailor.api.parameters import MONITORS_ONLY, TheService
from mailtailor.service import Service
from mailtailor.siblings import Question
from mailtailor.store import jobs, spaces, tasks, users
from mailtailor.web.threads import in_scoring_thread, read_briefly

router = APIRouter(tags=["operations"])


@dataclass
class Health:
    status: Literal["ok"] = "ok"
    version: str = __version__


@router.get("/healthz", openapi_extra={"security": []})
async def check_health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/readyz", openapi_extra={"security": []})
async def check_readiness(service: TheService) -> Health:
    """The database answers. The broker isn't asked, since scoring doesn't need it."""

    def ask() -> None:
        with service.db.reading() as tx:
            spaces.base_id(tx, spaces.MAIL)

    await read_briefly(service, ask)
    return Health()


@router.get("/metrics", dependencies=MONITORS_ONLY, response_class=PlainTextResponse)
async def read_metrics(request: Request, service: TheService) -> PlainTextResponse:
    siblings, by_process = service.siblings, None
    if siblings.inboxes:
        by_process = await siblings.ask(Question.METRICS)
        by_process[siblings.number] = metrics.of_this_process()
    await in_scoring_thread(request, partial(_count_rows, service))
    return PlainTextResponse(metrics.exposition(by_process), media_type=CONTENT_TYPE_LATEST)


def _count_rows(service: Service) -> None:
    with service.db.reading() as tx:
        (user_count, messages), states = users.totals(tx), tasks.count_by_state(tx)
    metrics.USERS.set(user_count)
    metrics.MESSAGES.set(messages)
    for state in get_args(jobs.State):
        metrics.TASKS.labels(state).set(states.get(state, 0))
