"""What routes ask for, by annotation: the service, a permitted caller, a user, a page."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from fastapi import Depends, Path, Query, Request
from pydantic import Field

from mailtailor.accounts import access
from mailtailor.errors import Invalid
from mailtailor.labels.rules import LabelRules
from mailtailor.mail.folders import FolderLabels
from mailtailor.service import Service
from mailtailor.store.keys import Key, Scope
from mailtailor.store.users import User
from mailtailor.web.threads import read_briefly

Text = Annotated[str, Field(max_length=254, pattern=r"^[^\x00-\x1f]*$")]
UserName = Annotated[str, Path(description="A name or alias.", examples=["alice@example.org"])]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[str | None, Query(description="`next_cursor` of the page before.")]
Search = Annotated[str, Query(max_length=200, description="Words to find, in any order or case.")]
Count = Annotated[bool, Query(description="Add `total`, the number of items on all pages.")]
Dmarc = Annotated[
    Literal["pass", "fail", "none"] | None,
    Query(description="What the caller's DMARC check found. `fail` withdraws trust in the sender."),
]
Space = Annotated[str | None, Query(description="The feature space, for svmlight.")]


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _caller(scopes: tuple[Scope, ...]) -> Callable[[Request], Awaitable[Key]]:
    async def permitted(request: Request) -> Key:
        key: Key = request.state.key
        access.require(key, scopes)
        return key

    return permitted


TheService = Annotated[Service, Depends(service_of)]
Teacher = Annotated[Key, Depends(_caller(access.TEACH))]
Manager = Annotated[Key, Depends(_caller(access.MANAGE))]
MONITORS_ONLY = [Depends(_caller(access.MONITOR))]
ADMINS_ONLY = [Depends(_caller(access.ADMINISTER))]


def _managed_user(service: TheService, key: Manager, user: UserName) -> User:
    return access.reach(service, key, user)


def _taught_user(service: TheService, key: Teacher, user: UserName) -> User:
    return access.reach(service, key, user)


ManagedUser = Annotated[User, Depends(_managed_user)]
TaughtUser = Annotated[User, Depends(_taught_user)]


async def require_for_name(
    service: Service, key: Key, scopes: tuple[Scope, ...], name: str
) -> None:
    """For routes that also take names which no user has."""
    access.require(key, scopes)
    if key.user_id is not None:
        await read_briefly(service, lambda: access.reach(service, key, name))


def _name(scopes: tuple[Scope, ...]) -> Callable[[Request, str], Awaitable[str]]:
    async def within_reach(request: Request, user: UserName) -> str:
        await require_for_name(request.app.state.service, request.state.key, scopes, user)
        return user

    return within_reach


NameToClassifyFor = Annotated[str, Depends(_name(access.CLASSIFY))]
NameToDeliverTo = Annotated[str, Depends(_name(access.DELIVER))]
NameToTeach = Annotated[str, Depends(_name(access.TEACH))]


_FOLDER_OPTIONS = ("folder", "folder_labels", "spam_folder", "ham_folder", "sent_folder")
_UPLOAD_OPTIONS = ("label", *_FOLDER_OPTIONS, "dmarc", "space")


async def _label_rules(
    request: Request,
    label: Annotated[
        Literal["spam", "ham", "none"] | None,
        Query(description="The label of every message. `none` ignores those in the upload."),
    ] = None,
    folder: Annotated[Text | None, Query(description="The folder that the mail was in.")] = None,
    folder_labels: Annotated[bool, Query(description="Junk means spam and Sent ham.")] = True,
    spam_folder: Annotated[tuple[Text, ...], Query(description="More that mean spam.")] = (),
    ham_folder: Annotated[tuple[Text, ...], Query(description="More that mean ham.")] = (),
    sent_folder: Annotated[tuple[Text, ...], Query(description="More that hold sent mail.")] = (),
    dmarc: Dmarc = None,
) -> LabelRules:
    if unknown := request.query_params.keys() - _UPLOAD_OPTIONS:  # a misspelt label would be lost
        options = ", ".join(_UPLOAD_OPTIONS)
        raise Invalid(f"There is no option {min(unknown)[:50]!r}. An upload takes {options}.")
    folders = FolderLabels(folder_labels, spam_folder, ham_folder, sent_folder)
    return LabelRules(label, folder, folders, dmarc == "fail")


HowLabelled = Annotated[LabelRules, Depends(_label_rules)]

_BYTES = {"type": "string", "format": "binary"}
_FILES = {"type": "array", "items": _BYTES}
_MESSAGE = "From: bob@example.org\nSubject: Lunch\n\nAt noon, as usual?\n"
MAIL_CONTENT: dict[str, Any] = {
    "message/rfc822": {"schema": _BYTES, "example": _MESSAGE},
    "application/mbox": {
        "schema": _BYTES,
        "example": f"From bob Mon Jan  5 09:00 2026\n{_MESSAGE}",
    },
    "text/x-svmlight": {"schema": {"type": "string"}, "example": "+1 3:1 17:2\n-1 4:1 9:1\n"},
    "multipart/form-data": {
        "schema": {"type": "object", "properties": dict.fromkeys(("files", "spam", "ham"), _FILES)}
    },
}


def body_of(content: dict[str, Any]) -> dict[str, Any]:
    """Describes a body that the route reads by itself, as a stream."""
    return {"requestBody": {"required": True, "content": content}}
