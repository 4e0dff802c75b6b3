"""What views ask for, by annotation: who is looking, and at which user."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from mailtailor.accounts import access
from mailtailor.console.pages import done, page
from mailtailor.profiles import summaries
from mailtailor.service import Service
from mailtailor.store.jobs import UNFINISHED, Job
from mailtailor.store.keys import Key
from mailtailor.store.users import User
from mailtailor.training import tracking


@dataclass(frozen=True)
class Visit:
    request: Request
    service: Service
    key: Key

    def page(self, template: str, user: User | None = None, **values: Any) -> Response:
        """A page about a user is given their profile, and any training that they wait for."""
        if user and "profile" not in values:
            values["profile"] = summaries.read_profile(self.service, user)
        if user and "training" not in values:
            values["training"] = self._awaited_training(user)
        return page(self.request, template, **values)

    def done(self, notice: str) -> Response:
        return done(self.request, notice)

    def _awaited_training(self, user: User) -> Job | None:
        for job in tracking.list_jobs(self.service, replace(self.key, user_id=user.id), 1).items:
            if job.state in UNFINISHED and not (job.automatic and user.model_id):
                return job
        return None


async def _visit(request: Request) -> Visit:
    return Visit(request, request.app.state.service, request.state.key)


TheVisit = Annotated[Visit, Depends(_visit)]


def _user(visit: TheVisit, user: str) -> User:
    return access.reach(visit.service, visit.key, user)


TheUser = Annotated[User, Depends(_user)]
