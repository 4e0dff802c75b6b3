"""Starting and following trainings, and the models that they leave."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from mailtailor.accounts import access
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.pages import link, redirect
from mailtailor.console.receipts import TheCounts
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.profiles import summaries
from mailtailor.store.jobs import Job, Outcome
from mailtailor.training import queue, tracking, versions
from mailtailor.training.methods.registry import DEFAULT_METHOD, METHODS

router = APIRouter(route_class=SignedInRoute)

JOBS_SHOWN = 6
PARAM = "params."


def recent_jobs(visit: Visit) -> list[tuple[Job, list[Outcome]]]:
    """Each with its first task, by which a job of one task is named."""
    return [
        (job, tracking.list_tasks(visit.service, visit.key, job.id, 1).items)
        for job in tracking.list_jobs(visit.service, visit.key, JOBS_SHOWN).items
    ]


@router.post("/trainings")
def train_everyone(visit: TheVisit) -> Response:
    access.require(visit.key, access.ADMINISTER)
    queue.request_training(visit.service)
    return visit.done("Every user is in line for a training.")


@router.post("/jobs/{id}/cancel")
def cancel_job(visit: TheVisit, id: str) -> Response:
    tracking.cancel_job(visit.service, visit.key, id)
    return visit.done("The training is cancelled.")


async def _params(request: Request) -> dict[str, object]:
    """A method's fields, less those that were left empty for their defaults."""
    fields = (await request.form()).items()
    return {name.removeprefix(PARAM): v for name, v in fields if name.startswith(PARAM) and v}


@router.post("/users/{user}/trainings")
def train_user(
    visit: TheVisit,
    user: TheUser,
    method: Annotated[str, Form()],
    params: Annotated[dict[str, object], Depends(_params)],
) -> Response:
    """The live model's method keeps its corpora."""
    live = summaries.read_profile(visit.service, user).model
    if live and live.method == method:
        job_id = queue.request_retraining(visit.service, user, params)
    else:
        job_id = queue.request_training(visit.service, [user], method=method, params=params)
    return redirect(link("users", user.name, "trainings", job_id))


@router.get("/users/{user}/trainings/{id}")
def show_progress(visit: TheVisit, user: TheUser, id: str, counts: TheCounts) -> Response:
    job = tracking.read_job(visit.service, visit.key, id)
    return visit.page("progress.html", user, job=job, counts=counts, skipped=[], training=None)


@router.get("/users/{user}/trainings/{id}/notice")
def show_progress_notice(visit: TheVisit, user: TheUser, id: str) -> Response:
    job = tracking.read_job(visit.service, visit.key, id)
    return visit.page("underway.html", user, training=job)


@router.get("/users/{user}/models")
def show_models(visit: TheVisit, user: TheUser) -> Response:
    models = versions.list_models(visit.service, user)
    return visit.page("models.html", user, models=models, methods=METHODS, usual=DEFAULT_METHOD)


@router.post("/users/{user}/models/{version}/activate")
def activate_model(visit: TheVisit, user: TheUser, version: int) -> Response:
    versions.activate(visit.service, user, version)
    return visit.done(f"Version {version} is live, and the scores are now its own.")
