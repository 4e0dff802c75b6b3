"""Where a request's work runs, so that nothing long, and no writer, holds up a single message."""

import math
from collections.abc import Callable
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar
from starlette.requests import ClientDisconnect, Request

from mailtailor.accounts import access
from mailtailor.processes.calls import Call
from mailtailor.processes.shares import Shares
from mailtailor.service import Service
from mailtailor.uploads import Upload

P = ParamSpec("P")
T = TypeVar("T")

UseCase = Callable[Concatenate[Service, P], T]

# Threads apart from those of other requests, all of which may be waiting for the write lock.
_SCORING = Shares(total=24, of_a_key=8, of_a_user=2)
_own_threads: RunVar[CapacityLimiter] = RunVar("own_threads")


async def in_bulk(request: Request, work: UseCase[P, T], *args: P.args, **named: P.kwargs) -> T:
    """For long work. It takes turns with that of other keys, and stops when nobody waits for it."""
    service, bulk, key = request.app.state.service, request.app.state.bulk, request.state.key

    async def require_wanted() -> None:
        if await request.is_disconnected():
            raise ClientDisconnect
        await read_briefly(service, partial(access.require_valid, service, key))

    call = Call(work, args, named)
    result: T = await (
        bulk.run(call, key, require_wanted) if bulk else to_thread.run_sync(call.run, service)
    )
    return result


def bulk_cores(request: Request) -> int:
    return bulk.cores if (bulk := request.app.state.bulk) else 1


async def to_store(
    request: Request, upload: Upload, work: UseCase[P, T], *args: P.args, **named: P.kwargs
) -> T:
    if upload.is_quick():
        return await to_thread.run_sync(partial(work, request.app.state.service, *args, **named))
    return await in_bulk(request, work, *args, **named)


async def in_scoring_thread(request: Request, work: Callable[[], T]) -> T:
    """For a few messages, and work that writes nothing."""
    async with _SCORING.place(request.state.key):
        return await _in_own_thread(work)


async def read_briefly(service: Service, work: Callable[[], T]) -> T:
    """For a millisecond's work that writes nothing. Handing it to a thread would double its cost.

    It gets one all the same where the database is a server, which may be slow to answer.
    """
    return work() if service.db.is_local else await _in_own_thread(work)


async def _in_own_thread(work: Callable[[], T]) -> T:
    if _own_threads.get(None) is None:
        _own_threads.set(CapacityLimiter(math.inf))  # the limit on connections bounds them
    return await to_thread.run_sync(work, limiter=_own_threads.get())
