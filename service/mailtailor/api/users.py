"""Users, their models, and moving them between servers."""

from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, HttpUrl

from mailtailor.accounts import access, sessions, users
from mailtailor.api.parameters import (
    ADMINS_ONLY,
    Cursor,
    Limit,
    ManagedUser,
    Manager,
    NameToTeach,
    Search,
    Teacher,
    Text,
    TheService,
    UserName,
    body_of,
)
from mailtailor.paging import Page
from mailtailor.profiles import export, summaries
from mailtailor.settings import HamLoss
from mailtailor.store.keys import Key
from mailtailor.training import versions
from mailtailor.web import downloads
from mailtailor.web.bodies import spooled
from mailtailor.web.threads import in_bulk

router = APIRouter(prefix="/v1/users", tags=["users"])

EXPORT_CONTENT = {downloads.MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}


class UserChanges(BaseModel, extra="forbid"):
    """What is left out stays. Null returns `max_ham_lost` or `watch_only` to the server's setting.

    A former name becomes an alias, unless `keep_old_name` is false or `aliases` are given.
    """

    name: Text | None = None
    aliases: Annotated[list[Text], Field(max_length=1000)] | None = None
    in_pool: bool | None = None
    max_ham_lost: HamLoss | None = None
    watch_only: bool | None = None
    keep_old_name: bool | None = None

    def permitted_to(self, key: Key) -> dict[str, Any]:
        """Only an admin changes names, since a name decides whose mail a user's labels rule."""
        given, nullable = self.model_dump(exclude_unset=True), ("max_ham_lost", "watch_only")
        changes = {k: v for k, v in given.items() if v is not None or k in nullable}
        if changes:
            has_names = changes.keys() & {"name", "aliases"}
            access.require(key, access.ADMINISTER if has_names else access.MANAGE)
        return changes


class WantedLink(BaseModel, extra="forbid"):
    """`console_url` is where the owner reaches this server; by default, where this request did."""

    hours: sessions.LinkHours = sessions.OWNERS_LINK_HOURS
    console_url: HttpUrl | None = None


@router.get("", dependencies=ADMINS_ONLY)
def list_users(
    service: TheService, limit: Limit = 100, cursor: Cursor = None, search: Search = ""
) -> Page[summaries.Summary]:
    return summaries.list_users(service, limit, cursor, search)


@router.get("/{user}")
def read_user(service: TheService, user: ManagedUser) -> summaries.Profile:
    return summaries.read_profile(service, user)


@router.patch("/{user}")
def change_user(
    service: TheService, key: Manager, user: ManagedUser, body: UserChanges
) -> summaries.Profile:
    """Only an admin changes names, since a name decides whose mail a user's labels rule."""
    return summaries.read_profile(service, users.change_user(service, user, body.permitted_to(key)))


@router.put(
    "/{user}",
    response_model=summaries.Profile,
    responses={201: {"model": summaries.Profile}, 204: {"description": "To a `feedback` key."}},
)
def put_user(
    service: TheService, key: Teacher, user: NameToTeach, body: UserChanges, response: Response
) -> summaries.Profile | Response:
    """Create a user with no mail. One who exists is changed, as by `PATCH`."""
    found, is_new = users.put_user(service, user, body.permitted_to(key))
    if key.scope == "feedback":  # it may create users, as by an upload, but read nothing
        return Response(status_code=204)
    response.status_code = 201 if is_new else 200
    return summaries.read_profile(service, found)


@router.delete("/{user}", status_code=204)
def delete_user(service: TheService, user: ManagedUser) -> None:
    """Remove the user with their mail, labels, models, keys and tasks."""
    users.delete_user(service, user)


@router.post("/{user}/sign-in-links", status_code=201, dependencies=ADMINS_ONLY)
def create_sign_in_link(
    request: Request, service: TheService, user: ManagedUser, body: WantedLink
) -> sessions.SignInLink:
    """A link that signs the mailbox's owner in to the console, once. It is never shown again."""
    url = str(body.console_url or request.base_url)
    return sessions.new_owners_link(service, user, url, body.hours)


@router.delete("/{user}/sign-in-links", status_code=204)
def revoke_sign_in_links(service: TheService, user: ManagedUser) -> None:
    """End the user's unused links, and every session that began with a link."""
    sessions.revoke_owners_links(service, user)


@router.get("/{user}/export", response_class=Response, responses={200: {"content": EXPORT_CONTENT}})
async def export_user(request: Request, user: ManagedUser) -> Response:
    """Everything about the user but their keys, as JSON lines."""
    return await downloads.export_of(request, user)


@router.post(
    "/{user}/import",
    status_code=201,
    dependencies=ADMINS_ONLY,
    openapi_extra=body_of(EXPORT_CONTENT),
)
async def import_user(request: Request, service: TheService, user: UserName) -> summaries.Profile:
    """Create a user from an export: all of it or nothing."""
    async with spooled(request, service.settings.max_upload_size) as file:
        imported = await in_bulk(request, export.import_user, user, file)
    return await to_thread.run_sync(summaries.read_profile, service, imported)


@router.get("/{user}/models")
def list_models(service: TheService, user: ManagedUser) -> Page[versions.Model]:
    """Newest first."""
    return Page(versions.list_models(service, user))


@router.get("/{user}/models/{version}")
def read_model(service: TheService, user: ManagedUser, version: int) -> versions.Model:
    return versions.read_model(service, user, version)


@router.post("/{user}/models/{version}/activate")
def activate_model(service: TheService, user: ManagedUser, version: int) -> versions.Model:
    """Roll back, or forward: this model and its scores go live."""
    return versions.activate(service, user, version)


@router.delete("/{user}/models/{version}", status_code=204)
def delete_model(service: TheService, user: ManagedUser, version: int) -> None:
    """Deleting the live model returns the user to the base model."""
    versions.delete_model(service, user, version)
