"""What views ask for, by annotation: who is looking, and at which user."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import Depends, Request, Response

from mailtailor.accounts import access
from mailtailor.console.pages import page
from mailtailor.profiles import summaries
from mailtailor.service import Service
from mailtailor.store.keys import Key
from mailtailor.store.users import User


@dataclass(frozen=True)
class Visit:
    request: Request
    service: Service
    key: Key

    def page(
        self, template: str, user: User | None = None, status: int = 200, **values: object
    ) -> Response:
        """A page about a user is given their profile."""
        profile = user and summaries.read_profile(self.service, user)
        return page(self.request, template, status, profile=profile, **values)

    async def page_in_thread(
        self, template: str, user: User | None, status: int, **values: object
    ) -> Response:
        return await to_thread.run_sync(partial(self.page, template, user, status, **values))


async def _visit(request: Request) -> Visit:
    return Visit(request, request.app.state.service, request.state.key)


TheVisit = Annotated[Visit, Depends(_visit)]


def _user(visit: TheVisit, user: str) -> User:
    return access.reach(visit.service, visit.key, user)


TheUser = Annotated[User, Depends(_user)]
