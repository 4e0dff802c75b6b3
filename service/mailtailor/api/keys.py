"""API keys."""

from fastapi import APIRouter
from pydantic import BaseModel

from mailtailor.accounts import access
from mailtailor.api.parameters import ADMINS_ONLY, Text, TheService
from mailtailor.paging import Page, PlausibleDate
from mailtailor.store.keys import Key, Scope

router = APIRouter(prefix="/v1/keys", tags=["keys"], dependencies=ADMINS_ONLY)


class WantedKey(BaseModel, extra="forbid"):
    """`user` limits the key to one user. The scope `user` needs it."""

    scope: Scope
    user: Text | None = None
    name: Text = ""
    expires_at: PlausibleDate | None = None


@router.post("", status_code=201)
def create_key(service: TheService, body: WantedKey) -> access.NewKey:
    """The answer holds the key. It is never shown again."""
    return access.create_key(service, body.name, body.scope, body.user, body.expires_at)


@router.get("")
def list_keys(service: TheService) -> Page[Key]:
    return Page(access.list_keys(service))


@router.delete("/{id}", status_code=204)
def revoke_key(service: TheService, id: str) -> None:
    access.revoke_key(service, id)
