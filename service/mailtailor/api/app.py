"""The API as an ASGI application."""

from functools import cache, partial

from fastapi import FastAPI

from mailtailor import __version__
from mailtailor.api import (
    corpora,
    deliveries,
    evaluations,
    keys,
    mail,
    operations,
    senders,
    trainings,
    users,
)
from mailtailor.api.bearer import Authenticate
from mailtailor.api.express import Express
from mailtailor.api.openapi import describe
from mailtailor.service import Service
from mailtailor.web.catching_up import CatchUp
from mailtailor.web.limits import LimitBodies
from mailtailor.web.observing import Observe
from mailtailor.web.problems import answer_with_problems

ROUTES = (mail, deliveries, senders, users, corpora, trainings, evaluations, keys, operations)


def create_api(service: Service) -> FastAPI:
    app = FastAPI(
        title="mailtailor",
        summary="A spam filter for every mailbox, with no labels asked of its owner.",
        version=__version__,
        docs_url=None,  # these pages would load scripts from other hosts
        redoc_url=None,
        # The server contacts nothing but its database and broker, whatever the environment says.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.bulk = service, None
    app.openapi = cache(partial(describe, app))  # type: ignore[method-assign]
    for module in ROUTES:
        app.include_router(module.router)
    answer_with_problems(app)
    # The last one added sees a request first.
    app.add_middleware(CatchUp, service)
    app.add_middleware(Express, service, [*mail.router.routes, *deliveries.router.routes])
    app.add_middleware(Authenticate, service)
    app.add_middleware(LimitBodies, service.settings.max_json_size, service.settings.max_body_size)
    app.add_middleware(Observe)
    return app
