"""What load balancers and Prometheus ask for."""

from dataclasses import dataclass
from typing import Literal, get_args

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from mailtailor import __version__, metrics
from mailtailor.api.parameters import MONITORS_ONLY, TheService
from mailtailor.store import jobs, spaces, tasks, users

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
def check_readiness(service: TheService) -> Health:
    """The database answers. The broker isn't asked, since scoring doesn't need it."""
    with service.db.reading() as tx:
        spaces.base_id(tx, spaces.MAIL)
    return Health()


@router.get("/metrics", dependencies=MONITORS_ONLY, response_class=PlainTextResponse)
def read_metrics(service: TheService) -> PlainTextResponse:
    with service.db.reading() as tx:
        (user_count, messages), states = users.totals(tx), tasks.count_by_state(tx)
    metrics.USERS.set(user_count)
    metrics.MESSAGES.set(messages)
    for state in get_args(jobs.State):
        metrics.TASKS.labels(state).set(states.get(state, 0))
    return PlainTextResponse(generate_latest(), media_type=CONTENT_TYPE_LATEST)
