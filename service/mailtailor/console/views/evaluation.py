"""Measuring a user's model against true labels."""

from dataclasses import asdict
from typing import IO

from fastapi import APIRouter, Response
from starlette.datastructures import FormData, UploadFile

from mailtailor.accounts import names
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.errors import Invalid, TooLarge
from mailtailor.evaluation.evaluations import Evaluation, evaluate_mail, evaluate_stored
from mailtailor.label_file import read_labels
from mailtailor.labels.rules import LabelRules
from mailtailor.profiles import summaries
from mailtailor.reports.evaluation import evaluation_view
from mailtailor.service import Service
from mailtailor.store.users import User
from mailtailor.web.bodies import upload_of
from mailtailor.web.limits import allow
from mailtailor.web.threads import in_bulk

router = APIRouter(prefix="/users/{user}/evaluation", route_class=SignedInRoute)


@router.get("")
def show_evaluation(visit: TheVisit, user: TheUser) -> Response:
    return visit.page("evaluation.html", user)


@router.post("")
async def evaluate(visit: TheVisit, user: TheUser) -> Response:
    allow(visit.request.scope, visit.service.settings.max_upload_size)
    async with visit.request.form() as form:
        evaluation = await _evaluate(visit, user, form)
    return visit.page("result.html", result=evaluation_view(asdict(evaluation)))


async def _evaluate(visit: Visit, user: User, form: FormData) -> Evaluation:
    if not isinstance(file := form.get("labels"), UploadFile):
        return await in_bulk(visit.request, evaluate_mail, user, upload_of(form), LabelRules())
    if (file.size or 0) > (limit := visit.service.settings.max_json_size):
        raise TooLarge(f"The file of labels is larger than the limit of {limit:,} bytes.")
    name = file.filename or "The file"
    return await in_bulk(visit.request, _of_label_file, user, file.file, name)


def _of_label_file(service: Service, user: User, file: IO[bytes], filename: str) -> Evaluation:
    """Rows about other users are passed over."""
    by_user = read_labels(filename, file.read(), user.name)
    own = {user.name, *summaries.read_profile(service, user).aliases}
    parts = [labels for name, labels in by_user.items() if names.fold(name) in own]
    if not parts:
        raise Invalid(f"{filename} has no rows for {user.name}.")
    return evaluate_stored(service, user, {id: part[id] for part in parts for id in part})
