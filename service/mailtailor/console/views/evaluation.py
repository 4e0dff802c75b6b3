"""Measuring a user's model against true labels."""

from dataclasses import asdict

from fastapi import APIRouter, Response
from starlette.datastructures import FormData, UploadFile

from mailtailor.accounts import names
from mailtailor.console.guard import SignedInRoute
from mailtailor.console.visits import TheUser, TheVisit, Visit
from mailtailor.errors import Conflict, Invalid, TooLarge
from mailtailor.evaluation.evaluations import Evaluation, evaluate_mail, evaluate_stored
from mailtailor.label_file import read_labels
from mailtailor.labels.rules import LabelRules
from mailtailor.profiles import summaries
from mailtailor.reports.evaluation import evaluation_view
from mailtailor.service import Service
from mailtailor.store.users import User
from mailtailor.web.bodies import upload_of
from mailtailor.web.limits import allow
from mailtailor.web.threads import in_bulk_thread

router = APIRouter(prefix="/users/{user}/evaluation", route_class=SignedInRoute)


@router.get("")
def show_evaluation(visit: TheVisit, user: TheUser) -> Response:
    return visit.page("evaluation.html", user, view=None)


@router.post("")
async def evaluate(visit: TheVisit, user: TheUser) -> Response:
    allow(visit.request.scope, visit.service.settings.max_upload_size)
    async with visit.request.form() as form:
        return await in_bulk_thread(lambda: _answer(visit, user, form))


def _answer(visit: Visit, user: User, form: FormData) -> Response:
    try:
        if isinstance(file := form.get("labels"), UploadFile):
            evaluation = _of_label_file(visit.service, user, file)
        else:
            evaluation = evaluate_mail(visit.service, user, upload_of(form), LabelRules())
    except (Conflict, Invalid, TooLarge) as problem:
        return visit.page("evaluation.html", user, problem.status, view=None, error=problem.detail)
    return visit.page("evaluation.html", user, view=evaluation_view(asdict(evaluation)))


def _of_label_file(service: Service, user: User, file: UploadFile) -> Evaluation:
    """Rows about other users are passed over."""
    if (file.size or 0) > (limit := service.settings.max_json_size):
        raise TooLarge(f"The file of labels is larger than the limit of {limit:,} bytes.")
    by_user = read_labels(file.filename or "The file", file.file.read(), user.name)
    own = {user.name, *summaries.read_profile(service, user).aliases}
    parts = [labels for name, labels in by_user.items() if names.fold(name) in own]
    if not parts:
        raise Invalid(f"{file.filename} has no rows for {user.name}.")
    return evaluate_stored(service, user, {id: part[id] for part in parts for id in part})
