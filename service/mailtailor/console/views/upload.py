"""Adding mail, which also starts a training."""

from dataclasses import replace
from typing import Literal

from anyio import to_thread
from fastapi import APIRouter, Response

from mailtailor.accounts import access
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.receipts import Counts
from mailtailor.console.visits import TheVisit, Visit
from mailtailor.errors import Invalid, Problem, TooBusy
from mailtailor.ingest import uploading
from mailtailor.labels.rules import LabelRules
from mailtailor.training import queue, tracking
from mailtailor.uploads import Upload
from mailtailor.web.bodies import received
from mailtailor.web.threads import in_bulk

router = APIRouter(route_class=SignedInRoute)


@router.get("/upload")
def show_upload(visit: TheVisit, user: str = "") -> Response:
    name = user or visit.key.user
    return visit.page("upload.html", access.reach(visit.service, visit.key, name) if name else None)


@router.post("/upload")
async def upload_mail(
    visit: TheVisit, user: str, label: Literal["spam", "ham", "none", ""] = ""
) -> Response:
    await _require_reach(visit, user)
    async with received(visit.request, visit.service.settings) as sent:
        await _require_reach(visit, user)  # the name may have passed to another user meanwhile
        # As `mailtailor import` reads them, so that a dropped Junk.mbox means the same.
        upload = Upload([replace(file, name_is_folder=True) for file in sent.files])
        try:
            rules = LabelRules(label or None)
            receipt = await in_bulk(visit.request, uploading.add_to_mailbox, user, upload, rules)
        except Problem as problem:
            if added := problem.facts.get("added"):
                problem.detail += f" Messages added before that, which stay: {added:,}."
            raise
    return await to_thread.run_sync(_start_training, visit, user, receipt)


async def _require_reach(visit: Visit, name: str) -> None:
    if visit.key.user:
        await to_thread.run_sync(access.reach, visit.service, visit.key, name)


def _start_training(visit: Visit, name: str, receipt: uploading.Receipt) -> Response:
    service = visit.service
    user = access.reach(service, visit.key, name)
    job, error = None, None
    if receipt.added or receipt.relabelled or not user.model_id:
        try:
            job = tracking.read_job(service, visit.key, queue.request_retraining(service, user))
        except (Invalid, TooBusy) as problem:
            error = f"The mail is stored, but no training could start. {problem.detail}"
    outcome = {"counts": Counts.of(receipt), "skipped": receipt.skipped}
    return visit.page("progress.html", user, job=job, error=error, training=None, **outcome)
