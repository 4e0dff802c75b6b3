"""Measuring models against true labels, which are never stored."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from mailtailor.accounts import access
from mailtailor.api.parameters import (
    MAIL_CONTENT,
    HowLabelled,
    ManagedUser,
    Manager,
    Text,
    TheService,
    body_of,
)
from mailtailor.evaluation import evaluations
from mailtailor.mail.label import Label
from mailtailor.web.bodies import media_type, received
from mailtailor.web.threads import in_bulk

router = APIRouter(prefix="/v1", tags=["evaluation"])


class TrueLabels(BaseModel, extra="forbid"):
    labels: dict[Text, Label] = Field(examples=[{"m1-0a1b": "spam", "m1-2c3d": "ham"}])


class TrueLabelsByUser(BaseModel, extra="forbid"):
    users: Annotated[dict[Text, dict[Text, Label]], Field(min_length=1)]


@router.post(
    "/users/{user}/evaluations",
    openapi_extra=body_of(
        {"application/json": {"schema": TrueLabels.model_json_schema()}} | MAIL_CONTENT
    ),
)
async def evaluate_user(
    request: Request, service: TheService, user: ManagedUser, rules: HowLabelled
) -> evaluations.Evaluation:
    """Give labels by the ids of stored messages, or send labelled mail.

    Mail is labelled by the form's fields `spam` and `ham`, by its folders, or by svmlight's rows.
    """
    if media_type(request.headers.get("content-type")) == "application/json":
        try:
            labels = TrueLabels.model_validate_json(await request.body()).labels
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from error
        return await in_bulk(request, evaluations.evaluate_stored, user, labels)
    async with received(request, service.settings) as upload:
        return await in_bulk(request, evaluations.evaluate_mail, user, upload, rules)


@router.post("/evaluations")
async def evaluate_users(
    request: Request, service: TheService, key: Manager, body: TrueLabelsByUser
) -> evaluations.Evaluations:
    """Each user by themselves, and the mean over them."""
    pairs = await to_thread.run_sync(
        lambda: [(access.reach(service, key, name), labels) for name, labels in body.users.items()]
    )
    return await in_bulk(request, evaluations.evaluate_many, pairs)
